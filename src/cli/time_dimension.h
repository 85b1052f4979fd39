// What `repdiff calibrate` goes by if it is given no --by.
#pragma once

#include <string>

#include "compare/scope/settings.h"
#include "compare/tiles/team.h"

namespace repdiff {

// The name of the dimension along which a file or directory holds its steps; empty if none is
// clearly that. All the processes of a team call this alike.
std::string time_dimension(const std::string& path, Settings settings, Team* team);

}  // namespace repdiff
