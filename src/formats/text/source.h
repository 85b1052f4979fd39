// A text file's bytes, in pieces of whole lines that any thread can read.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "formats/io/input_file.h"

namespace repdiff::text {

// Whether there is a byte that programs do not print.
bool has_control_bytes(std::string_view bytes);

// The last character may be cut short.
bool is_utf8(std::string bytes);
bool starts_as_utf16(std::string_view bytes);

class Source {
 public:
  // Leaves out a byte-order mark, and turns UTF-16 into UTF-8. Throws NotText.
  explicit Source(std::shared_ptr<const InputFile> file);

  std::uint64_t size() const { return utf8_ ? utf8_->size() : file_->size() - start_; }
  std::size_t piece_count() const { return (size() + piece_size_ - 1) / piece_size_; }
  // For a table of many columns, each of which should get more than a few cells of a piece.
  void enlarge_pieces() { piece_size_ *= 8; }
  // For rows of several lines, which the end of a piece would cut. A large file stays as it is.
  void join_pieces();

  // The lines that start in the nth stretch of the file; none if a longer line covers it.
  // Throws NotText for a line past the limit.
  std::string piece(std::size_t nth) const;

 private:
  std::string read(std::uint64_t offset, std::size_t count) const;
  // The start of the first line that begins at or after `offset`; `limit` if that is sooner.
  std::uint64_t line_start(std::uint64_t offset, std::uint64_t limit) const;

  std::shared_ptr<const InputFile> file_;
  std::uint64_t start_ = 0;
  std::size_t piece_size_ = std::size_t{1} << 19;
  std::optional<std::string> utf8_;
};

// The lines of a piece, which end in LF, CRLF or CR.
class Lines {
 public:
  explicit Lines(std::string_view piece) : piece_(piece) {}

  std::optional<std::string_view> next() {
    if (at_ >= piece_.size()) return std::nullopt;
    if (count_ == 0 || next_lf_ < at_) next_lf_ = piece_.find('\n', at_);
    if (count_ == 0 || next_cr_ < at_) next_cr_ = piece_.find('\r', at_);
    const std::size_t end = std::min({next_lf_, next_cr_, piece_.size()});
    const std::string_view line = piece_.substr(at_, end - at_);
    at_ = end + (next_lf_ == end + 1 && next_cr_ == end ? 2 : 1);
    number_ = ++count_;
    return line;
  }

  // The same, but a cell in quotes may go on over several lines.
  std::optional<std::string_view> next_row();

  // The number of the latest line, or of the latest row's first line.
  std::uint32_t number() const { return number_; }
  // The number of lines so far.
  std::uint32_t count() const { return count_; }

 private:
  bool closes_cell();

  std::string_view piece_;
  std::size_t at_ = 0;
  std::size_t next_lf_ = 0;
  std::size_t next_cr_ = 0;
  std::size_t next_quote_ = 0;
  std::uint32_t count_ = 0;
  std::uint32_t number_ = 0;
};

}  // namespace repdiff::text
