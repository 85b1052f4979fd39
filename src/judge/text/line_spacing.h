// Where the blanks of two text files lie, which their variables do not show.
#pragma once

#include <optional>

#include "adapt/pair.h"
#include "model/result.h"
#include "options/scope.h"

namespace repdiff {

// A failed variable `(spacing)`, if a value has moved to another column of a table, or if the rule
// is exact and any spacing differs. All else must have passed. Throws Error.
std::optional<VariableResult> check_line_spacing(const Pair& pair, const Scope& scope);

}  // namespace repdiff
