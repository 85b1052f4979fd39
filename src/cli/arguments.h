// Parses the command line. Each refusal says what was probably meant.
#pragma once

#include <string>
#include <vector>

#include "policy/options.h"

namespace repdiff {

// Throws Error. The process that `writes_reports` first removes the older ones.
Arguments parse_arguments(const std::vector<std::string>& words, bool writes_reports);

}  // namespace repdiff
