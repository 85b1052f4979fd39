// Holds a variable to limits that a policy gives slice by slice.
#pragma once

#include <span>

#include "kernel/summary.h"
#include "model/result.h"
#include "plan/rule.h"

namespace repdiff {

// Without its values, unless the rule's configuration tracks their range.
Extent extent_of(const Rule& rule, const Summary& summary);

// To the extent of each slice, unless there are none or the envelope is for the whole.
void attach_profiles(VariableResult& variable, std::vector<Profiles> profiles,
                     std::span<const Bounds> envelope);

// Adds the bound checks of a variable that has been measured and judged, and fails it where it is
// outside them. Throws Error if the reference is not of the case that was calibrated.
void check_envelope(std::span<const Bounds> envelope, VariableResult& variable);

// Throws Error for a run that would pass only on limits that no longer test anything.
void check_envelopes_still_test(RunResult& result);

}  // namespace repdiff
