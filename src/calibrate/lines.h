// Finds the lines of a log that two good runs do not print alike: dates, hosts, paths, and lists
// whose length depends on rounding.
#pragma once

#include <string>
#include <vector>

#include "dataset/dataset.h"

namespace repdiff {

// Regular expressions for --ignore-lines, with which the words of the two logs agree. None if that
// would lose results.
std::vector<std::string> varying_lines(const Dataset& a, const Dataset& b);

}  // namespace repdiff
