// `repdiff fingerprint`: a small stand-in for a file or a directory.
#pragma once

#include <string>

#include "options/settings.h"

namespace repdiff {

class Communicator;

// Only the root gets the text. Throws Error if anything that is selected cannot be read.
std::string fingerprint_of(const std::string& path, const Settings& settings,
                           Communicator* communicator);

}  // namespace repdiff
