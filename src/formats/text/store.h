// A file's cells, sorted into columns. They stay text until they are read, so that a column's type
// can be chosen once all of it has been seen.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/source.h"

namespace repdiff::text {

// What a column holds; the union over its cells.
enum Trait : std::uint16_t {
  kInteger = 1 << 0,
  kFloat = 1 << 1,
  kWord = 1 << 2,
  kStars = 1 << 3,
  kEmpty = 1 << 4,
  // There is an integer, or for f64 any number, that this type cannot hold.
  kNotI64 = 1 << 5,
  kNotU64 = 1 << 6,
  kNotF64 = 1 << 7,
  // Only for the column of words: some line is not part of the table.
  kLogLine = 1 << 8,
};
using Traits = std::uint16_t;

// The text above a line that holds only numbers, which keeps unrelated blocks apart.
struct Heading {
  // The latest line with words; nothing if that lies before the piece.
  std::optional<std::string> line{};
  // Whether a bracket has opened since, as it does between a list's length and its values.
  bool in_brackets = false;
};

// The lines of one group within one piece of the file.
struct Batch {
  std::string pattern;
  std::vector<std::uint32_t> lines{};
  // Each cell is followed by a newline.
  std::vector<std::string> columns{};
  std::vector<Traits> traits{};
  // Where Store::keep has put it, within its piece.
  std::uint32_t kept_at = 0;
  std::optional<Heading> heading{};

  void add(std::size_t column, std::string_view cell);
};

// The lines that have one pattern, or the rows of a table.
struct LineGroup {
  struct Block {
    std::uint64_t lines_before;
    std::uint32_t piece;
    std::uint32_t kept_at;
  };
  std::string pattern;
  std::vector<Traits> traits{};
  std::uint64_t line_count = 0;
  std::vector<Block> blocks{};
  Heading heading{};
  // Equal to the key of the matching group in another file.
  std::string key{};

  // The index of the block that holds the group's nth line.
  std::size_t block_of(std::uint64_t nth) const;
};

class Store {
 public:
  // For a large file, it opens a temporary one that has no name.
  explicit Store(Source source);
  ~Store();
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  const Source& source() const { return source_; }

  // Takes the batches' cells. Any thread may call this, once for each piece.
  void keep(std::size_t piece, std::uint32_t line_count, std::vector<Batch>& batches);

  // One column of a block, as Batch has it.
  std::string cells(const LineGroup::Block& block, std::size_t column) const;

  // The number in the file, and the text, of the group's nth line.
  std::uint64_t line_number(const LineGroup& group, std::uint64_t nth) const;
  std::string line_text(const LineGroup& group, std::uint64_t nth) const;
  std::uint64_t lines_before(std::size_t piece) const;

 private:
  struct Piece {
    std::uint32_t line_count = 0;
    std::uint64_t spilled_at = 0;
    std::string held;
  };

  std::string read(const LineGroup::Block& block, std::size_t offset, std::size_t count) const;
  // A block has its lines' numbers as part 0, and then its columns.
  std::string part(const LineGroup::Block& block, std::size_t nth) const;
  std::uint32_t line_in_piece(const LineGroup& group, std::uint64_t nth) const;

  Source source_;
  std::vector<Piece> pieces_;
  int spill_ = -1;
  std::atomic<std::uint64_t> spilled_{0};
};

}  // namespace repdiff::text
