// What `repdiff calibrate` does before and after it compares the members.
#pragma once

#include "cli/arguments.h"
#include "compare/tiles/team.h"
#include "model/result.h"
#include "report/report.h"

namespace repdiff {

// The name of the dimension along which a file or directory holds its steps; empty if none is
// clearly that. All the processes of a team call this alike.
std::string time_dimension(const std::string& path, Settings settings, Team* team);

// Writes the policy and says what it holds. Throws Error, after naming each member that is unfit.
void write_calibration(const Arguments& arguments, const RunResult& run, const Style& style);

}  // namespace repdiff
