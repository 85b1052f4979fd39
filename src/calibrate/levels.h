// Limits for the levels, rows or species that are far quieter than the rest of their variable, and
// could otherwise be lost under its limit.
#pragma once

#include <vector>

#include "calibrate/resolution.h"

namespace repdiff {

// `atol` is the limit on the whole step.
std::vector<LevelLimit> level_limits(const Step& step, const Resolution& resolution, double atol);

}  // namespace repdiff
