// The framing of sequential unformatted files: each record's length stands before and after it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/io/input_file.h"

namespace repdiff::fortran {

struct Markers {
  std::size_t size = 4;
  bool big_endian = false;
};

struct Record {
  struct Part {
    std::uint64_t in_file;
    std::uint64_t in_record;
  };
  // More than one if it is continued.
  std::vector<Part> parts;
  std::uint64_t size = 0;
};

class RecordWalker {
 public:
  RecordWalker(const InputFile& file, Markers markers) : file_(file), markers_(markers) {}

  // The next record, valid until the next call. Null at the end, or where the markers break off.
  const Record* next();
  // Where the last whole record ends.
  std::uint64_t position() const { return position_; }
  // False if that record could be part of a constant array, whose values look like markers.
  bool is_nontrivial() const;

 private:
  // Fewer at the end of the file. Valid until the next call.
  std::string_view bytes(std::uint64_t offset, std::size_t count);
  std::int64_t marker(std::uint64_t offset);

  const InputFile& file_;
  Markers markers_;
  std::uint64_t position_ = 0;
  Record record_;
  // Its first marker, and its first bytes.
  std::string start_;
  std::string window_;
  std::uint64_t window_offset_ = 0;
};

// How far one kind of marker leads from the start of a file.
struct Chain {
  Markers markers{};
  std::uint64_t records = 0;
  std::uint64_t nontrivial = 0;
  std::uint64_t end = 0;
  bool is_complete = false;
};

// Returns the first complete chain, else the one with most nontrivial records. A few markers read
// the same in either byte order, and then the preferred order wins.
Chain best_chain(const InputFile& file, bool prefer_big_endian);

}  // namespace repdiff::fortran
