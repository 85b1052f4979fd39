// The order of points by their keys.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "dataset/reader.h"

namespace repdiff {

// The indices along the keys' first axis, by the values of the first key, then of the second, and
// so on. Each column of a matrix is a key. Throws Error if a key is NaN or masked, or if two points
// have the same keys; in its message, indices count from `start`.
std::vector<std::uint64_t> sorted_indices(const std::string& label,
                                          std::span<const Variable* const> keys,
                                          std::uint64_t start = 0);

}  // namespace repdiff
