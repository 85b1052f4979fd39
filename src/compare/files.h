// Compares two files: match their variables, plan tiles, run them, judge.
#pragma once

#include <string>

#include "compare/scope.h"
#include "model/result.h"

namespace repdiff {

// How many variables of a run get a map.
constexpr std::size_t kMaps = 6;

// What cannot be compared gets the verdict `error`. In a directory, a file whose variables are all
// left out passes with none.
FileResult compare_files(const std::string& a, const std::string& b, const Scope& scope,
                         std::size_t maps);

}  // namespace repdiff
