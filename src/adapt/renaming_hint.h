// Finds the --rename that was forgotten.
#pragma once

#include <string>
#include <vector>

namespace repdiff {

// A sentence, if one renaming would pair all these names; else empty.
std::string renaming_hint(std::vector<std::string> only_in_a, std::vector<std::string> only_in_b);

}  // namespace repdiff
