// Holds a variable to limits that a policy gives slice by slice.
#pragma once

#include <span>

#include "kernel/summary.h"
#include "model/result.h"
#include "plan/rule.h"

namespace repdiff {

// Without its values, unless the rule's configuration tracks their range.
Extent extent_of(const Rule& rule, const Summary& summary);

// Why the envelope does not suit a variable with so many slices, or 0 for none; empty if it does.
std::string misfit_of(std::span<const Bounds> envelope, std::uint64_t slices);

// Adds the checkpoints of a variable that has been measured and judged, and fails it where it is
// outside them. Throws Error if the reference is not of the case that was calibrated.
void hold_to(std::span<const Bounds> envelope, VariableResult& variable);

// A run does not pass on checks that no longer test anything.
void conclude_envelopes(RunResult& result);

}  // namespace repdiff
