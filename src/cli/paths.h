// What a shell makes of paths, where that is probably not what was meant.
#pragma once

#include <string>
#include <vector>

namespace repdiff {

// Empty unless one is a pattern that the shell has passed on as it stands.
std::string unmatched_pattern(const std::vector<std::string>& paths);

// About A and the others, the first of the paths being A; empty if there is none.
std::string doubt_about(const std::vector<std::string>& paths, bool passed);

}  // namespace repdiff
