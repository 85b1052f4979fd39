// Pairs the variables of two files.
#pragma once

#include <array>
#include <vector>

#include "adapt/pair.h"
#include "options/selection.h"

namespace repdiff {

// The selected variables, in the order of the report. The `attributes` of each side are matched as
// variables too. Throws Error if it is unclear what an unnamed array should be compared with.
std::vector<Match> match_variables(
    const Dataset& a, const Dataset& b, const Selection& selection,
    const std::array<std::vector<const Variable*>, 2>& attributes = {});

// Those that an unnamed array could be compared with.
std::vector<const Variable*> candidates_for_unnamed(const Dataset& dataset,
                                                    const Selection& selection);

}  // namespace repdiff
