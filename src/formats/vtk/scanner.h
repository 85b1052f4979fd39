// Walks through the text in a file, a window at a time.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/vtk/reader.h"

namespace repdiff::vtk {

struct Range {
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  std::uint64_t size() const { return end - start; }
};

// The views that it returns are valid until its next call.
class Scanner {
 public:
  Scanner(File file, Range range) : file_(std::move(file)), at_(range.start), end_(range.end) {}

  const File& file() const { return file_; }
  std::uint64_t position() const { return at_; }
  std::uint64_t left() const { return end_ - at_; }
  // Throws Damaged past the end.
  void seek(std::uint64_t position);

  // At least `count` of the bytes that come next, unless there are fewer.
  std::string_view peek(std::size_t count = 1);
  // Throws Damaged past the end.
  std::string take(std::uint64_t count);
  void skip_blanks();
  // Stops at the byte, or at the end.
  void skip_to(char byte);
  // Empty at the end.
  std::string_view word();
  // The rest of the line, without blanks at its end.
  std::string line();

 private:
  File file_;
  std::uint64_t at_;
  std::uint64_t end_;
  std::uint64_t window_start_ = 0;
  std::string window_;
};

// Throws Error unless the word is a count of at most 2^48, which leaves room to compute with it.
std::uint64_t count_of(std::string_view word);

std::string_view trimmed(std::string_view text);

}  // namespace repdiff::vtk
