// A whole run: two files, or two directories.
#pragma once

#include <string>

#include "compare/settings.h"
#include "model/result.h"

namespace repdiff {

// Runs on the threads of the current arena. What cannot be compared gets the verdict `error`.
RunResult compare_paths(const std::string& a, const std::string& b, const Settings& settings);

bool is_directory(const std::string& path);

}  // namespace repdiff
