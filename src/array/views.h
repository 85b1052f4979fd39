// A variable seen as another, without a copy of its values.
#pragma once

#include <optional>

#include "dataset/dataset.h"

namespace repdiff {

// `one` over and over along the first axis of `many`, if it has the shape of one slice of that.
std::optional<Variable> repeated_like(const Variable& one, const Variable& many);

// What a box holds of an array, along `rank` axes from `first`. It is one long along the others.
Variable section_of(std::shared_ptr<const Variable> array, const Box& box, std::size_t first,
                    std::size_t rank);

}  // namespace repdiff
