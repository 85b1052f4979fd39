// Settings in a TOML file, whose keys are the options' names.
#pragma once

#include <string>

#include "compare/settings.h"
#include "model/result.h"

namespace repdiff {

// Adds the file's settings to those of the command line, which win where both say something. Throws
// Error, with the line and the key.
void read_policy(const std::string& path, Settings& settings);

// A policy that would let the differences of this run pass with room to spare, for a person to
// review.
std::string draft_policy(const RunResult& run, const Settings& settings);

}  // namespace repdiff
