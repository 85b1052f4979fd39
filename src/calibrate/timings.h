// Tells the numbers that a clock wrote from those that are results. A limit on a timing would fail
// a good run on a busy machine.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "adapt/pair.h"
#include "model/result.h"

namespace repdiff {

// Sets VariableResult::is_timing, while the pair's files are still open.
void mark_timings(const Pair& pair, FileResult& result);

// For each of these timings, an expression for --ignore-lines that matches its lines and none that
// holds a result. Empty where there is no such expression.
std::vector<std::string> timing_lines(const Pair& pair, const FileResult& result,
                                      std::span<const std::size_t> timings);

// For a number of a log that its words leave in doubt: whether it is a timing if it differs so in a
// run that repeats all results to the bit.
bool may_be_timing(const VariableResult& variable);

}  // namespace repdiff
