// How much the user's options kept out of a comparison.
#pragma once

#include <cstdint>

namespace repdiff {

struct LeftOut {
  std::uint64_t variables = 0;
  std::uint64_t lines = 0;
  std::uint64_t bytes = 0;
  std::uint64_t values = 0;
};

}  // namespace repdiff
