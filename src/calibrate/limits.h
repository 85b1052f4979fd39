// Converts a step's distances to the logarithms that the band is fitted to, and back.
#pragma once

#include <array>
#include <span>

#include "calibrate/band.h"
#include "calibrate/resolution.h"

namespace repdiff {

// The greatest difference, and rel-diff.
constexpr std::size_t kMeasures = 2;

std::array<Track, kMeasures> tracks_of(std::span<const Step> steps,
                                       std::span<const Resolution> resolutions);

// From the band's limits for the two measures.
Bounds bounds_of(const Step& step, const Resolution& resolution, double log_greatest,
                 double log_rel_diff);

}  // namespace repdiff
