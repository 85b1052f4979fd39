// Describes the variables of files.
#pragma once

#include <string>
#include <vector>

#include "model/result.h"
#include "options/settings.h"

namespace repdiff {

// Of files and directories. Throws Error if the only path is a file that cannot be listed; among
// several, that gets an entry with an error and no name.
std::vector<VariableStats> path_stats(const std::vector<std::string>& paths,
                                      const Settings& settings);

}  // namespace repdiff
