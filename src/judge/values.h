// From a summary to a verdict.
#pragma once

#include "kernel/summary.h"
#include "model/envelope.h"
#include "plan/rule.h"

namespace repdiff {

// The summary must have been gathered with the rule's configuration.
Judgement judge(const Rule& rule, const Summary& summary, const Profiles* profiles = nullptr);

// The smallest limits under which values that failed `given` would pass.
Tolerance smallest_passing(const Tolerance& given, const Statistics& statistics);

}  // namespace repdiff
