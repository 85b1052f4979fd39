// Which members cannot be learnt from, and why.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "calibrate/steps.h"

namespace repdiff {

// A sentence for each member that is damaged, unlike the reference in more than its numbers, equal
// to it, or a copy of an earlier one.
std::vector<std::string> unfit_members(std::span<const Member> members, std::span<const Run> runs);

}  // namespace repdiff
