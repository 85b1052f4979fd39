// Patterns in the difference between two arrays.
#pragma once

#include <optional>

#include "engine/patch.h"
#include "model/diagnosis.h"
#include "model/result.h"

namespace repdiff {

// The patch holds the variable's worst value. No symptom unless one pattern clearly accounts for
// the difference.
Diagnosis find_pattern(const Patch& patch, const VariableResult& variable);

// The spacing of floats at 1, in the coarser type of the two sides.
double epsilon_of(const Place& place);

}  // namespace repdiff
