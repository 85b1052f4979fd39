// Says why fields found no match.
#pragma once

#include <string>
#include <vector>

#include "adapt/pair.h"

namespace repdiff {

// One sentence, if the unmatched variables would all match but for a fact such as their date.
std::string explain_unmatched(const std::vector<Match>& matches);

}  // namespace repdiff
