// Rounds a summary's exact sums, once, into the numbers that are reported.
#pragma once

#include "kernel/summary.h"
#include "repdiff/verdict.h"

namespace repdiff {

// All but `failing`, `excused` and `worst`, which depend on the rule.
Statistics statistics_of(const Summary& summary);

Value value_of(const Sample& sample, DType reported);

}  // namespace repdiff
