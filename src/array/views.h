// An array seen as another, without a copy of its values.
#pragma once

#include <optional>

#include "array/lazy_array.h"

namespace repdiff {

// `one` over and over along the first axis of `many`, if it has the shape of one slice of that.
std::optional<LazyArray> repeated_like(const LazyArray& one, const LazyArray& many);

// What a box holds of an array, along `rank` axes from `first`. It is one long along the others.
LazyArray section_of(const LazyArray& array, const Box& box, std::size_t first, std::size_t rank);

}  // namespace repdiff
