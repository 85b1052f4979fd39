// --noise: learns limits from the trusted runs, and holds the others to them.
#pragma once

#include <functional>

#include "model/result.h"
#include "options/scope.h"

namespace repdiff {

class Communicator;

// As compare_runs, and then `finish` with the record of which options applied. The verdicts are
// those that the policy of `repdiff calibrate` would give. Throws Error if the trusted runs are
// refused.
void compare_with_noise(RunResult& result, const Settings& settings, Communicator* communicator,
                        const std::function<void(OptionUsage&)>& finish);

}  // namespace repdiff
