// Pairs the axes of two arrays.
#pragma once

#include <optional>

#include "array/lazy_array.h"

namespace repdiff {

// The array with its axes in the order of the model's: by name, and the rest in their own order or,
// if their lengths then disagree, in reverse. It gets the model's axes of length 1 if all the other
// lengths agree. Nothing if it has another number of longer axes.
std::optional<LazyArray> transposed_like(const LazyArray& array, const LazyArray& model);

}  // namespace repdiff
