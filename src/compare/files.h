// Compares two files: match their variables, plan tiles, run them, judge.
#pragma once

#include <string>

#include "compare/settings.h"
#include "model/result.h"

namespace repdiff {

// Runs on the threads of the current arena. What cannot be compared gets the verdict `error`.
FileResult compare_files(const std::string& a, const std::string& b, const Settings& settings);

}  // namespace repdiff
