// Hints for paths that a shell has expanded, or left unexpanded, against the user's intent.
#pragma once

#include <string>
#include <vector>

namespace repdiff {

// A message if one of the paths is an unexpanded glob; else empty.
std::string unmatched_pattern(const std::vector<std::string>& paths);

// A warning if a failed run was given the files of two directories, as by `old/*.nc new/*.nc`; else
// empty.
std::string pairing_hint(const std::vector<std::string>& paths, bool passed);

}  // namespace repdiff
