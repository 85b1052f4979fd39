// The verdict on two files, from those on their variables.
#pragma once

#include <vector>

#include "adapt/pair.h"
#include "model/result.h"
#include "options/scope.h"

namespace repdiff {

// With a result for each of the pair's series. In a directory, a pair in which nothing is selected
// passes with no variables.
FileResult judge_file(const Pair& pair, std::vector<VariableResult> variables, const Scope& scope);

// For a file that one of two directories lacks.
void judge_absence(FileResult& result);

// For files that cannot be compared, whatever has been found of them so far.
void set_error(FileResult& result, std::string reason);

}  // namespace repdiff
