// A variable seen as another, without a copy of its values.
#pragma once

#include <optional>

#include "formats/variable.h"

namespace repdiff {

// `one` over and over along the first axis of `many`, if it has the shape of one slice of that.
std::optional<Variable> repeated_like(const Variable& one, const Variable& many);

}  // namespace repdiff
