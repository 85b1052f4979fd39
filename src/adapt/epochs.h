// One instant may be counted from any epoch, in any unit.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "adapt/match.h"

namespace repdiff {

// Puts B's times, and their bounds, in the units of A's. Returns the variables that the matches now
// point to. Those that cannot be converted, or whose units are excluded, stay as they are.
std::vector<std::unique_ptr<Variable>> align_epochs(std::span<Match> matches, const Dataset& a,
                                                    const Dataset& b, const Selection& selection);

}  // namespace repdiff
