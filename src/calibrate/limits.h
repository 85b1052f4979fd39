// From the members' distances at each step of a variable to its bounds.
#pragma once

#include <array>
#include <span>

#include "calibrate/band.h"
#include "calibrate/resolution.h"

namespace repdiff {

// The greatest difference, and rel-diff.
constexpr std::size_t kMeasures = 2;

// With too few members for a band, a limit is this many times the furthest.
constexpr double kNoiseFactor = 8;
// For the runs of --run. Another build rounds its constants in one way at every step, and that adds
// up faster than short stretches of another rounding mode do: by the root of the time. So the
// factor rises to this over the first steps.
constexpr double kGeneratedNoiseFactor = 40;

// Before the floors are applied.
struct RawLimits {
  double greatest = 0;
  double rel_diff = 0;
};

// The logarithms that a band is fitted to.
std::array<Track, kMeasures> tracks_of(std::span<const Step> steps,
                                       std::span<const Resolution> resolutions);

// For each step, without a band.
std::vector<RawLimits> multiples_of_noise(bool is_generated, std::span<const Step> steps,
                                          std::span<const Resolution> resolutions);

// Whether the variable is nothing but rounding, as the drift of a conserved mass is.
bool is_residual(std::span<const Step> steps, std::span<const Resolution> resolutions);

Bounds bounds_of(const Step& step, const Resolution& resolution, const RawLimits& limits);

// Marks bounds that would pass an unrelated state as no longer tested, and widens them.
void mark_if_saturated(Bounds& bounds, const Step& step, const Resolution& resolution);

// For any step of a residual.
Bounds residual_bounds(const Step& step, std::span<const Step> steps);

// As Bounds::catches.
double least_change_caught(const Bounds& bounds, const Step& step, const Resolution& resolution);

// To two digits, as a policy has it.
double rounded_up(double limit);

}  // namespace repdiff
