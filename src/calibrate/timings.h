// Tells the numbers that a clock wrote from those that are results. A limit on a timing would fail
// a good run on a busy machine.
#pragma once

#include "adapt/pair.h"
#include "model/result.h"

namespace repdiff {

// Sets VariableResult::is_timing, while the pair's files are still open.
void mark_timings(const Pair& pair, FileResult& result);

// For a number of a log that its words leave in doubt: whether it is a timing if it differs so in a
// run that repeats all results to the bit.
bool may_be_timing(const VariableResult& variable);

}  // namespace repdiff
