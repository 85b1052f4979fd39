// Step 4: the verdict on one pair of variables.
#pragma once

#include "compare/match.h"
#include "compare/settings.h"
#include "formats/input.h"
#include "model/result.h"

namespace repdiff {

// What cannot be read gets the verdict `error`.
VariableResult compare_variables(const Input& a, const Input& b, const Match& match,
                                 const Settings& settings);

}  // namespace repdiff
