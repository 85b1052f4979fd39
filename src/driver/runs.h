// Compares A with each run, be they files or directories. Their archives must be open.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/result.h"
#include "options/scope.h"

namespace repdiff {

class Communicator;

// By FileResult::name: a file's results in all runs, where an earlier pass has settled them. There
// must be none under a communicator, since only the root has results.
using SettledFiles = std::map<std::string, std::vector<FileResult>>;

// Fills in the files of `result`, whose paths say what to compare. Only the root gets them.
void compare_runs(RunResult& result, const Settings& settings, OptionUsage& usage,
                  Communicator* communicator, SettledFiles settled = {});

// The same, for learning from the first `trusted` runs. Logs in which lines vary are compared again
// without those.
void measure_runs(RunResult& result, std::size_t trusted, const Settings& settings,
                  OptionUsage& usage, Communicator* communicator);

}  // namespace repdiff
