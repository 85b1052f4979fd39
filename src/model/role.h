#pragma once

#include <cstdint>

namespace repdiff {

// What a variable's values are, as far as that decides how they are judged.
enum class Role : std::uint8_t {
  data,
  coordinate,  // or a time: no limit given for the data loosens its rule
  category,    // flags and code-table values: equal by default, whatever their type
};

}  // namespace repdiff
