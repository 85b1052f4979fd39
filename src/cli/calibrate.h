// What `repdiff calibrate` does after it has compared the members.
#pragma once

#include "cli/arguments.h"
#include "model/result.h"
#include "report/report.h"

namespace repdiff {

// Writes the policy and says what it holds. Throws Error, after naming each member that is unfit.
void write_calibration(const Arguments& arguments, const RunResult& run, const Style& style);

}  // namespace repdiff
