// A file's records have one type, which the user gives. Yet counts often stand among the floats,
// and as floats they are subnormal or NaN, where differences are excused.
#pragma once

#include <cstdint>

#include "formats/io/stored_array.h"

namespace repdiff::fortran {

// Where several records make one variable, the greatest of theirs counts.
enum class Look : std::uint8_t {
  zeros,
  integers,
  characters,
  // Of f32, where f64 was given.
  singles,
  values,
  // Floats, and integers among them.
  mixed,
  // No run of whole values.
  bytes,
};

// How a record is read.
struct Reading {
  Look look = Look::zeros;
  Element element;
  // The bytes before the first element: an i32 may stand before f64s.
  std::uint64_t lead = 0;
};

Reading reading_of(const ReadBytes& record, std::uint64_t size, const Element& given);

// Records of one size at even distances.
struct Rows {
  std::uint64_t first;
  std::uint64_t size;
  std::uint64_t stride;
  std::uint64_t count;
};

// The same bytes, with zeros in place of the floats of these mixed records. For whole i32s.
ReadBytes without_floats(ReadBytes read, const Rows& rows, const Reading& reading);

}  // namespace repdiff::fortran
