// Finds which of several runs are identical to each other.
#pragma once

#include <vector>

#include "engine/compare.h"

namespace repdiff {

// For each run, the first that it is identical to: 0 for A, and 1 for the first run.
std::vector<std::size_t> find_identical(const Compared& compared, const Scope& scope,
                                        Communicator* communicator);

}  // namespace repdiff
