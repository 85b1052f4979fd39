// Compares the files of one directory with those of others.
#pragma once

#include "driver/inputs.h"
#include "driver/runs.h"
#include "model/result.h"

namespace repdiff {

// Fills in the run's files, run by run, and its warnings. Throws Error if nothing can be listed.
void compare_directories(RunResult& run, const Settings& settings, OptionUsage& usage,
                         Communicator* communicator, SettledFiles settled);

}  // namespace repdiff
