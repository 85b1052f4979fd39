// The verdicts on one variable of A. What cannot be read gets the verdict `error`.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "adapt/match.h"
#include "array/reader.h"
#include "execute/communicator.h"
#include "formats/input.h"
#include "options/scope.h"

namespace repdiff {

// A variable of A, and what stands for it in one other run.
struct Pair {
  Match match;
  const Input* b = nullptr;
  // A field of a series has no slices of its own, and is always measured, for its summaries.
  bool in_series = false;
  SeriesPlace place{};
};

struct Outcome {
  VariableResult result;
  // Only for a field of a series.
  std::unique_ptr<Summaries> summaries{};
};

// What the pairs have in common.
struct Reference {
  const Input& a;
  // The true values of A's variable; may be null.
  const Operand* truth;
  ResolvedRule resolved;
};

// An outcome for each pair, as it would be alone. A and the truth are read once for all of them.
std::vector<Outcome> compare_variable(const Reference& reference, std::span<const Pair> pairs,
                                      const Settings& settings, Communicator* communicator);

}  // namespace repdiff
