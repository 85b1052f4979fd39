// The second stage: brings datasets into a form in which their variables correspond.
#pragma once

#include <vector>

#include "adapt/pair.h"
#include "options/scope.h"

namespace repdiff {

struct Inputs {
  DatasetPtr a;
  std::vector<DatasetPtr> runs;
  // A result of higher precision; may be null.
  DatasetPtr truth{};
};

// A pair for each run, whose variables correspond as they would without the other runs.
std::vector<Pair> adapt(const Inputs& inputs, const Scope& scope);

}  // namespace repdiff
