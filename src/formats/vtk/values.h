// The values of an array, in any of VTK's encodings, before they have a name and a shape.
#pragma once

#include <optional>
#include <utility>

#include "formats/io/stored_array.h"
#include "formats/vtk/scanner.h"

namespace repdiff::vtk {

struct Values {
  Element element;
  std::uint64_t count = 0;
  // The elements start at `offset` in these.
  OpenBytes bytes{};
  std::uint64_t offset = 0;
  // For floats in ASCII: opens them as they were printed.
  std::function<std::unique_ptr<Cursor>(const Shape&)> open_text{};
  // For strings, in place of all the above but the count.
  std::vector<std::string> texts{};

  // Where they lie in the file, and how; `key` is empty unless they need decoding.
  Range stored{};
  std::string key{};
  double decode_cost = 0;
  // The bytes that can only be decoded together.
  std::uint64_t block_size = 0;
};

// Takes `count` numbers, or all that are left. Colours are bytes that are printed from 0 to 1.
Values ascii_values(Scanner& scanner, DType type, std::optional<std::uint64_t> count,
                    bool are_colours = false);

// Throws Error unless the word is a number.
double number_of(std::string_view word);

// How the binary arrays of an XML file are stored.
struct BinaryLayout {
  bool big_endian = false;
  std::size_t header_size = 4;
  std::string compressor;
};

// The array that starts the range with its header. `stored` says where it ends.
Values binary_values(const File& file, Range range, const BinaryLayout& layout, bool is_base64,
                     DType type);

// The first `count` bits of these bytes, each as a byte.
Values bits_of(Values bytes, std::uint64_t count);

// Reads single integers, quickly if they are in order.
class Integers {
 public:
  explicit Integers(const Values& values);
  std::int64_t at(std::uint64_t index);

 private:
  Element element_;
  std::uint64_t count_;
  std::uint64_t offset_;
  ReadBytes read_;
  Range held_;
  std::vector<std::byte> block_;
};

// Integers as i64, and other values as they are.
Values widened(Values values);

// The connectivity and offsets for a list in which each cell is its length and then its points.
std::pair<Values, Values> split_cell_list(const Values& list, std::uint64_t cells);

}  // namespace repdiff::vtk
