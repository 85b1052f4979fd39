// Wording that several reports share.
#pragma once

#include <string>
#include <vector>

#include "model/result.h"

namespace repdiff {

// "f32", or "packed".
std::string type_text(DType dtype, double step);

// "at [time 1, lat 2]: 296.75 vs 306.75", with both in hexadecimal as well if `verbose`.
std::string place_text(const VariableResult& variable, const Place& place, bool verbose);

// For a failure: why, where, and what would pass.
std::vector<std::string> failure_lines(const VariableResult& variable, bool verbose);

// "8 variables (1 different, 2 close, 5 identical); rule: auto"
std::string tally_text(const RunResult& run);

// Why the run did not pass, in one line.
std::string reason_text(const RunResult& run);

}  // namespace repdiff
