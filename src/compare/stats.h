// Describes the variables of one file.
#pragma once

#include <string>
#include <vector>

#include "compare/scope/settings.h"
#include "model/result.h"

namespace repdiff {

// Throws Error, naming the file, if it cannot be listed.
std::vector<VariableStats> file_stats(const std::string& name, const Settings& settings);

}  // namespace repdiff
