// Which members cannot be learnt from, and why.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "calibrate/steps.h"

namespace repdiff {

// A sentence for each member that is damaged, unlike the reference in more than its numbers, or
// equal to it.
std::vector<std::string> unfit_members(std::span<const Member> members, std::span<const Run> runs);

// Removes members that repeat an earlier one, as two builds often do, and returns a warning for
// each. All members must be fit.
std::vector<std::string> drop_copies(std::vector<Member>& members, std::span<const Run> runs);

}  // namespace repdiff
