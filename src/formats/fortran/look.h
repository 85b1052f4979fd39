// A file's records have one type, which the user gives. Yet a record of counts often stands among
// those of floats, and as floats its numbers are subnormal or NaN, where differences are excused.
#pragma once

#include <cstdint>

#include "formats/io/stored_array.h"

namespace repdiff::fortran {

// Where several records make one variable, the greatest of theirs counts.
enum class Look : std::uint8_t {
  zeros,
  integers,
  values,
  // Short, with both ordinary floats and what look like integers.
  mixed,
};

Look look_of(const ReadBytes& record, std::uint64_t size, const Element& given);

}  // namespace repdiff::fortran
