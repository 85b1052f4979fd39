#include "calibrate/limits.h"

#include <algorithm>
#include <limits>

#include "calibrate/powers.h"

namespace repdiff {
namespace {

constexpr double kLeast = std::numeric_limits<double>::min();
constexpr double kGreatest = 1e308;

// A limit on rel-diff that is this high would pass a field that was lost altogether.
constexpr double kUselessRelDiff = 0.5;

double rel_diff_floor(const Step& step, const Resolution& resolution) {
  return resolution.rms < step.rms_sum ? resolution.rms / step.rms_sum : 1;
}

// Distances well below the floor all count alike, so that a limit fitted to them is near it.
double log_distance(double distance, double floor) {
  return log_of(std::max({distance, floor / 8, kLeast}));
}

double limit_of(double logarithm, double floor) {
  return floor > 0 ? std::clamp(std::max(exp_of(logarithm), floor), kLeast, kGreatest) : 0;
}

}  // namespace

std::array<Track, kMeasures> tracks_of(std::span<const Step> steps,
                                       std::span<const Resolution> resolutions) {
  std::array<Track, kMeasures> tracks = {Track(steps.size()), Track(steps.size())};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const double floor = rel_diff_floor(steps[i], resolutions[i]);
    for (const Distance& member : steps[i].members) {
      tracks[0][i].push_back(log_distance(member.greatest, resolutions[i].greatest));
      tracks[1][i].push_back(log_distance(std::min(member.rel_diff, 1.0), floor));
    }
  }
  return tracks;
}

Bounds bounds_of(const Step& step, const Resolution& resolution, double log_greatest,
                 double log_rel_diff) {
  Bounds bounds{step.at, limit_of(log_greatest, resolution.greatest)};
  const auto [lowest, highest] = std::ranges::minmax(step.members, {}, &Distance::rel_diff);
  bounds.members = {lowest.rel_diff, highest.rel_diff};
  const double norm_tol = limit_of(log_rel_diff, rel_diff_floor(step, resolution));
  if (norm_tol < kUselessRelDiff) bounds.norm_tol = norm_tol;

  // Two unrelated states of a field differ by over half its range at worst, and by about a quarter
  // in the mean square.
  const bool passes_unrelated =
      bounds.atol >= resolution.size / 2 &&
      (!bounds.norm_tol || norm_tol * step.rms_sum >= resolution.size / 8);
  if (!passes_unrelated || !step.is_moved()) return bounds;
  const double furthest = std::ranges::max(step.members, {}, &Distance::greatest).greatest;
  bounds.tested = false;
  bounds.norm_tol.reset();
  bounds.atol = std::min(10 * std::max(furthest, resolution.size), kGreatest);
  return bounds;
}

}  // namespace repdiff
