// The fourth stage: runs the jobs of a plan on threads and ranks.
#pragma once

#include <functional>
#include <optional>

#include "execute/measurement.h"
#include "plan/plan.h"

namespace repdiff {

class Communicator;

// What becomes of measurements, which are too large to keep. Both are called from many threads.
struct Judges {
  std::function<VariableResult(const Check&, const Measurement&)> variable;
  std::function<Slice(const Rule&, const Summary&)> slice;
};

// Each check is measured as it would be alone, and judged once. All the processes of the
// communicator, if there is one, call this alike, and only the root gets anything.
std::optional<VariableResults> execute(const Plan& plan, const Judges& judges,
                                       const Resources& resources, Communicator* communicator);

}  // namespace repdiff
