// Compares one file with others: opens them, runs the pipeline, and closes them.
#pragma once

#include <span>
#include <vector>

#include "driver/inputs.h"
#include "model/result.h"

namespace repdiff {

// How many variables of a run get a map.
constexpr std::size_t kMaps = 6;

// A result for each of the others, which only the root has in full. What cannot be compared gets
// the verdict `error`.
std::vector<FileResult> compare_files(const FileSet& names, const Scope& scope,
                                      Communicator* communicator);

// Adds maps to the results that compare_files gave in a directory, and reads only their planes.
void map_files(const FileSet& names, const Scope& scope, std::span<FileResult* const> results,
               std::size_t maps);

}  // namespace repdiff
