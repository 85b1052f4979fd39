// How both sides compare with a result of higher precision.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/entries.h"
#include "report/page.h"

namespace repdiff {

// "a", "b" or "tie"
std::string_view name_of(Truth::Closer closer);

// The norm of the farther side's error over that of the closer side's; 1 for a tie.
double error_ratio(const Truth& truth);

// "B is 3.2 times closer"
std::string closer_text(const Truth& truth);

// A row for each of the entries that has true values.
void write_truths(Page& page, const std::vector<Entry>& entries, bool with_files);

// "closer to the truth: B in 3 variables, A in 1"; empty if nothing has true values.
std::string truth_tally(const RunResult& run);

}  // namespace repdiff
