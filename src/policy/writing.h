// The parts that all written policies share.
#pragma once

#include <string>

#include "compare/scope/settings.h"

namespace repdiff {

// In quotes, and on one line.
std::string toml_string(const std::string& text);

// The version, and the settings that say what is compared and how it is read.
std::string general_keys(const Settings& settings, const std::string& by = "");

}  // namespace repdiff
