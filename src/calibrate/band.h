// The statistics: from the members' distances to limits that hold for all checks at once.
//
// Each check standardises its log-distances. Each member in turn is left out and scored by its
// worst check, so that one threshold on those scores serves any number of checks, however they are
// correlated. docs/calibrate.md has the reasons for the constants.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace repdiff {

// The share of good runs that the limits are set to fail.
constexpr double kFalseAlarms = 0.01;
// With fewer members, the scores' tail would be fitted to fewer than five scores.
constexpr std::size_t kFewestMembers = 10;

// One measure of one variable: for each step, the logarithm of each member's distance.
using Track = std::vector<std::vector<double>>;

struct Band {
  // In spreads above the median member.
  double threshold = 0;
  // For each track, the logarithm of each step's limit.
  std::vector<std::vector<double>> limits;
};

// Fits to the `chosen` members. Their order does not matter.
Band fit_band(std::span<const Track> tracks, const std::vector<bool>& chosen);

struct Outlier {
  std::size_t member = 0;
  // Where the member is furthest beyond the limits that the others give.
  std::size_t track = 0;
  std::size_t step = 0;
};

// Finds outliers even if up to a quarter of the members are far out together.
std::vector<Outlier> find_outliers(std::span<const Track> tracks, std::size_t members);

}  // namespace repdiff
