// An array in another order along one axis.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "array/lazy_array.h"

namespace repdiff {

// Index i along `axis` is the array's indices[i]. They are a permutation; if they are in
// order, the result is the array itself.
LazyArray take(const LazyArray& array, std::size_t axis,
               std::shared_ptr<const std::vector<std::uint64_t>> indices);

}  // namespace repdiff
