// Writes the policies of `repdiff calibrate` and of --write-policy.
#pragma once

#include "calibrate/calibration.h"
#include "policy/options.h"
#include "report/report.h"

namespace repdiff {

// Prints a summary too. Throws Error if the runs are refused.
void write_calibration(const Arguments& arguments, RunResult run, Runs source, const Style& style);

// Throws Error if the first run of --run is unlike the reference in more than its numbers.
void check_plain_run(const Arguments& arguments, RunResult run);

void write_draft(const Arguments& arguments, const RunResult& run);

}  // namespace repdiff
