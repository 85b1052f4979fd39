// Parts the floats of a record from what stands among them.
#pragma once

#include "formats/fortran/look.h"

namespace repdiff::fortran {

// Records of one size at even distances.
struct Rows {
  std::uint64_t first;
  std::uint64_t size;
  std::uint64_t stride;
  std::uint64_t count;
};

// The same bytes, with zeros in place of the strays, which could outweigh the floats in a norm.
ReadBytes without_strays(ReadBytes read, const Rows& rows, const Strays& strays);

// The same bytes, with zeros in place of all but the integers. For whole i32s.
ReadBytes only_integers(ReadBytes read, const Rows& rows, const Reading& reading);

// Just these spans of each row, end to end.
ReadBytes joined(ReadBytes read, const Rows& rows, const std::vector<Span>& spans);
std::uint64_t total_size(const std::vector<Span>& spans);

}  // namespace repdiff::fortran
