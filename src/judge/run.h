// The verdict on a whole run, from those on its files. The exit status is this verdict.
#pragma once

#include <string>

#include "model/result.h"
#include "options/scope.h"

namespace repdiff {

// Throws Error if nothing was compared, or an option applied to nothing.
void judge_run(RunResult& result, const OptionUsage& usage);

// For a run that is an error as a whole.
void set_error(RunResult& result, std::string reason);

}  // namespace repdiff
