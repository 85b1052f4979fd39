// Step 4: the verdict on one pair of variables. What cannot be read gets the verdict `error`.
#pragma once

#include "compare/match.h"
#include "compare/scope.h"
#include "compare/series.h"
#include "formats/input.h"
#include "model/result.h"

namespace repdiff {

struct Inputs {
  const Input& a;
  const Input& b;
  const Settings& settings;
};

// If `summary` is given, the values are always measured, and it receives their summary.
VariableResult compare_variables(const Inputs& inputs, const Match& match, const Ruling& ruling,
                                 const std::string& by, Summary* summary = nullptr);

// Each of its matches by its own rule.
VariableResult compare_series(const Inputs& inputs, const Series& series, const Scope& scope);

}  // namespace repdiff
