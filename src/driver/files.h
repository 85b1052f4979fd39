// Compares one file with others: match their variables, plan tiles, run them, judge.
#pragma once

#include <vector>

#include "driver/inputs.h"
#include "model/result.h"

namespace repdiff {

// How many variables of a run get a map.
constexpr std::size_t kMaps = 6;

// A result for each of the others, which only the root of a team has in full. What cannot be
// compared gets the verdict `error`. In a directory, a file whose variables are all left out passes
// with none.
std::vector<FileResult> compare_files(const FileSet& names, const Scope& scope, std::size_t maps,
                                      Communicator* communicator);

// Adds maps to the results that compare_files gave, and reads only their planes.
void map_files(const FileSet& names, const Scope& scope, std::span<FileResult* const> results,
               std::size_t maps);

}  // namespace repdiff
