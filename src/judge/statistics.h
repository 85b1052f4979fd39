// Rounds a summary's exact sums, once, into the numbers that are reported.
#pragma once

#include "kernel/summary.h"
#include "model/result.h"

namespace repdiff {

// All but `failing`, `excused` and `worst`, which depend on the rule.
Statistics statistics_of(const Summary& summary);

// From the summaries of each side against the truth. No verdict depends on it.
std::shared_ptr<const Truth> weigh_against_truth(const Summary& a, const Summary& b);

Value value_of(const Sample& sample, DType reported);

}  // namespace repdiff
