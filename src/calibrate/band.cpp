#include "calibrate/band.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "calibrate/powers.h"

namespace repdiff {
namespace {

constexpr double kOctave = std::numbers::ln2;
// In a large field the members' distances can agree to 1%. Another compiler's will not.
constexpr double kLeastSpread = kOctave / 4;
constexpr double kLeastThreshold = 3;
// For other builds, which round differently at every step and in their constants, as no member
// does.
constexpr double kHeadroom = std::numbers::ln10;
// A gap this wide between members means that a switch has flipped in some of them.
constexpr double kJump = 7 * kOctave;
// How far an outlier is beyond the limits that the other members give.
constexpr double kOutlierExcess = kOctave;

// The members' distances at one step.
struct Distribution {
  double centre = 0;
  double spread = 0;
  double top = 0;
  bool is_split = false;
};

// Only the upper half counts: a distance that is near zero by chance says nothing of large ones.
Distribution distribution_of(std::span<const double> sorted) {
  const std::size_t middle = (sorted.size() - 1) / 2;
  Distribution distribution{.centre = sorted[middle], .top = sorted.back()};
  double squares = 0;
  for (const double x : sorted.subspan(middle + 1))
    squares += (x - distribution.centre) * (x - distribution.centre);
  distribution.spread = std::sqrt(squares / static_cast<double>(sorted.size() - middle - 1) +
                                  kLeastSpread * kLeastSpread);
  for (std::size_t i = sorted.size() / 4; i + 1 < sorted.size(); ++i)
    distribution.is_split |= sorted[i + 1] - sorted[i] > kJump;
  return distribution;
}

// A few members may understate a spread, so the steps on either side serve as further estimates.
void pool_spreads(std::vector<Distribution>& distributions) {
  double before = 0;
  for (std::size_t step = 0; step < distributions.size(); ++step) {
    const double own = distributions[step].spread;
    const double after = step + 1 < distributions.size() ? distributions[step + 1].spread : 0;
    distributions[step].spread = std::clamp(std::max(before, after), own, 2 * own);
    before = own;
  }
}

// Where members jump at different steps, the next run may jump earlier than any. It is allowed to
// lead by as many steps as they are scattered over, but never by half the way to the start.
void allow_for_jumps(std::vector<Distribution>& distributions) {
  for (std::size_t first = 0; first < distributions.size(); ++first) {
    std::size_t end = first;
    while (end < distributions.size() && distributions[end].is_split) ++end;
    if (end == first) continue;
    const std::size_t lead = std::min(end - first, first - std::min(first, first / 2 + 1));
    for (std::size_t step = first - lead; step < end; ++step) {
      Distribution& distribution = distributions[step];
      distribution.centre = distribution.top =
          std::max(distribution.top, distributions[std::max(step, first)].top);
      distribution.spread = kOctave;
    }
    first = end;
  }
}

// Keeps only the chosen members of each step, sorted by distance.
Track sorted_track(const Track& track, const std::vector<bool>& chosen) {
  Track sorted(track.size());
  for (std::size_t step = 0; step < track.size(); ++step) {
    for (std::size_t member = 0; member < chosen.size(); ++member) {
      if (chosen[member]) sorted[step].push_back(track[step][member]);
    }
    std::ranges::sort(sorted[step]);
  }
  return sorted;
}

std::vector<Distribution> distributions_of(const Track& sorted) {
  std::vector<Distribution> distributions(sorted.size());
  std::ranges::transform(sorted, distributions.begin(), distribution_of);
  pool_spreads(distributions);
  allow_for_jumps(distributions);
  return distributions;
}

// If the scores' upper tail is exponential, at whatever rate, then a new score exceeds the (k+1)th
// greatest of n by c times the sum of the k excesses with probability (k+1)/(n+1) * (1+c)^-k.
double tail_threshold(std::vector<double> scores) {
  std::ranges::sort(scores, std::greater());
  const std::size_t k = scores.size() / 2;
  double excesses = 0;
  for (std::size_t i = 0; i < k; ++i) excesses += scores[i] - scores[k];
  const double beyond = static_cast<double>(k + 1) / static_cast<double>(scores.size() + 1);
  const double c = exp_of(log_of(beyond / kFalseAlarms) / static_cast<double>(k)) - 1;
  return scores[k] + c * excesses;
}

double threshold_for(std::span<const Track> tracks, const std::vector<bool>& chosen) {
  std::vector<double> worst(chosen.size());
  // The least threshold with which every member passes the limits that the others give.
  double threshold = kLeastThreshold;
  for (const Track& track : tracks) {
    const Track sorted = sorted_track(track, chosen);
    Track without;
    for (std::size_t member = 0; member < chosen.size(); ++member) {
      if (!chosen[member]) continue;
      without = sorted;
      for (std::size_t step = 0; step < track.size(); ++step)
        without[step].erase(std::ranges::lower_bound(without[step], track[step][member]));
      const std::vector<Distribution> others = distributions_of(without);
      for (std::size_t step = 0; step < track.size(); ++step) {
        const Distribution& distribution = others[step];
        const double x = track[step][member];
        worst[member] = std::max(worst[member], (x - distribution.centre) / distribution.spread);
        if (x - kHeadroom > distribution.top)
          threshold = std::max(threshold, (x - distribution.centre) / distribution.spread);
      }
    }
  }
  std::vector<double> scores;
  for (std::size_t member = 0; member < chosen.size(); ++member) {
    if (chosen[member]) scores.push_back(worst[member]);
  }
  return std::max(threshold, tail_threshold(std::move(scores)));
}

// The three quarters of the members that stand out least, and any that tie with them.
std::vector<bool> core_of(std::span<const Track> tracks, std::size_t members) {
  const std::size_t last = members - members / 4 - 1;
  const auto upper_quartile = [&](std::vector<double> values) {
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(last));
    return values[last];
  };
  std::vector<double> excess(members);
  for (const Track& track : tracks) {
    for (const std::vector<double>& step : track) {
      const double quartile = upper_quartile(step);
      for (std::size_t member = 0; member < members; ++member)
        excess[member] = std::max(excess[member], step[member] - quartile);
    }
  }
  const double cut = upper_quartile(excess);
  std::vector<bool> core(members);
  for (std::size_t member = 0; member < members; ++member) core[member] = excess[member] <= cut;
  return core;
}

std::vector<Outlier> outliers_beyond(const Band& band, std::span<const Track> tracks,
                                     const std::vector<bool>& chosen) {
  std::vector<Outlier> outliers;
  for (std::size_t member = 0; member < chosen.size(); ++member) {
    if (chosen[member]) continue;
    Outlier outlier{member};
    double furthest = kOutlierExcess;
    for (std::size_t track = 0; track < tracks.size(); ++track) {
      for (std::size_t step = 0; step < tracks[track].size(); ++step) {
        const double beyond = tracks[track][step][member] - band.limits[track][step];
        if (beyond <= furthest) continue;
        furthest = beyond;
        outlier = {member, track, step};
      }
    }
    if (furthest > kOutlierExcess) outliers.push_back(outlier);
  }
  return outliers;
}

}  // namespace

Band fit_band(std::span<const Track> tracks, const std::vector<bool>& chosen) {
  Band band{threshold_for(tracks, chosen), {}};
  for (const Track& track : tracks) {
    std::vector<double>& limits = band.limits.emplace_back();
    for (const Distribution& distribution : distributions_of(sorted_track(track, chosen)))
      limits.push_back(std::max(distribution.centre + band.threshold * distribution.spread,
                                distribution.top + kHeadroom));
  }
  return band;
}

// Grows the core by the members that are near it, so that no outlier affects the limits.
std::vector<Outlier> find_outliers(std::span<const Track> tracks, std::size_t members) {
  for (std::vector<bool> chosen = core_of(tracks, members);;) {
    std::vector<Outlier> outliers = outliers_beyond(fit_band(tracks, chosen), tracks, chosen);
    std::vector<bool> near(members, true);
    for (const Outlier& outlier : outliers) near[outlier.member] = false;
    if (outliers.empty() || near == chosen) return outliers;
    chosen = std::move(near);
  }
}

}  // namespace repdiff
