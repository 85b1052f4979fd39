// Finds the dimension along which limits are learnt.
#pragma once

#include <string>

#include "options/settings.h"

namespace repdiff {

class Communicator;

// The name of the dimension along which a file or directory holds its steps; empty if none is
// clearly that. All the processes of a communicator call this alike.
std::string time_dimension(const std::string& path, const Settings& settings,
                           Communicator* communicator);

}  // namespace repdiff
