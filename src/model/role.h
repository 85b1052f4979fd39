#pragma once

#include <cstdint>

namespace repdiff {

// What a variable's values are, as far as that decides how they are judged.
enum class Role : std::uint8_t {
  data,
  // No limit that is given for the data loosens the default rule of these three.
  coordinate,  // or a time: within a few ULPs, and well within its own spacing
  definition,  // of a projection, vertical levels, packing or a date: judged as data by default
  category,    // flags and code-table values: equal, whatever their type
};

}  // namespace repdiff
