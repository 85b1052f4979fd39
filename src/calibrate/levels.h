// Limits for the levels, rows or species that are far quieter than the rest of their variable, and
// could otherwise be lost under its limit.
#pragma once

#include <vector>

#include "calibrate/limits.h"

namespace repdiff {

// For values that have one sign, and so do not cancel, where the least could vanish under `atol`.
std::optional<double> relative_limit(const Step& step, const Resolution& resolution, double atol);

// `raw` and `atol` are the limits on the whole step, without and with its floor.
std::vector<LevelLimit> level_limits(const Step& step, const Resolution& resolution,
                                     const RawLimits& raw, double atol);

}  // namespace repdiff
