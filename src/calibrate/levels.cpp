#include "calibrate/levels.h"

#include <algorithm>
#include <cmath>

namespace repdiff {
namespace {

// Neighbouring levels share a limit while theirs are within this factor, and none is written that
// is not this much tighter than the whole step's.
constexpr double kAlike = 4;

// Over all members.
std::vector<Maxima> furthest(const Step& step, std::size_t profile) {
  std::vector<Maxima> bins = step.extent.profiles[profile].bins;
  for (const Distance& member : step.members) {
    if (profile >= member.profiles->size()) continue;
    const std::vector<Maxima>& own = (*member.profiles)[profile].bins;
    for (std::size_t i = 0; i < std::min(bins.size(), own.size()); ++i)
      bins[i].diff = std::max(bins[i].diff, own[i].diff);
  }
  return bins;
}

// Infinite if the bin gets none. The whole step gets `atol`, and `factor` times its noise.
double limit_on_bin(const Step& step, const Resolution& resolution, double atol, double factor,
                    std::span<const Maxima> bins, std::size_t at) {
  const double magnitude = is_fill_value(bins[at].magnitude) ? 0 : bins[at].magnitude;
  // A few values may be equal, or near a change of sign, by chance. Then they borrow the noise of
  // the levels beside them.
  const Interval& values = step.extent.values;
  const bool may_be_chance = bins[at].diff == 0 || (values.least < 0 && values.greatest > 0);
  const std::size_t reach = may_be_chance && step.compared / bins.size() < kFewValues ? 1 : 0;
  const std::size_t first = at - std::min(at, reach);
  const auto near = bins.subspan(first, std::min(at + reach + 1, bins.size()) - first);
  const double own = std::ranges::max(near, {}, &Maxima::diff).diff;
  // What is this small may be nothing but rounding, which another build does in another way.
  if (own == 0 && magnitude < 1e-14 * resolution.magnitude) return HUGE_VAL;
  // There are many levels, and each shows less of its noise than the whole does. So they get more
  // room, unless a level that is no noisier for its size than the whole could then vanish.
  const bool is_in_proportion = own * resolution.magnitude <= 2 * step.greatest() * magnitude;
  const double by_noise = std::clamp(is_in_proportion ? magnitude / 4 : HUGE_VAL, factor * own,
                                     kNoiseFactor * factor * own);
  // Sums that cancel can leave a level alone in one run and move it in the next, so it need keep
  // only half of the digits that the largest values keep.
  const double by_digits = std::sqrt(atol / resolution.magnitude) * magnitude;
  const double limit = std::max({by_noise, by_digits, 2 * resolution.absolute});
  return limit < bins[at].magnitude ? limit : HUGE_VAL;
}

// Steps without a name lie along the first axis, as in a log. So the bins before the noise has
// grown are held to a wide multiple of what it has reached. Infinite for the rest.
std::vector<double> limits_before_growth(std::span<const Maxima> bins, const Resolution& resolution,
                                         double factor, double atol) {
  constexpr double kRoom = 32;
  constexpr double kGrowth = 1000;
  std::vector<double> limits;
  double reached = resolution.greatest / kNoiseFactor;
  for (std::size_t i = 0; i < bins.size(); ++i) {
    reached = std::max({reached, bins[i].diff, bins[std::min(i + 1, bins.size() - 1)].diff});
    const double limit = kRoom * factor * reached;
    limits.push_back(limit > 0 && limit * kGrowth < atol ? limit : HUGE_VAL);
  }
  return limits;
}

}  // namespace

std::optional<double> relative_limit(const Step& step, const Resolution& resolution, double atol) {
  const double least = std::max(step.extent.values.least, -step.extent.values.greatest);
  if (least <= 0) return std::nullopt;
  // The least accurate value varies widely from run to run, so it need keep only half its digits.
  const double seen = std::ranges::max(step.members, {}, &Distance::max_rel).max_rel;
  const double limit =
      std::max(std::sqrt(std::max(kNoiseFactor * seen, atol / resolution.magnitude)),
               2 * resolution.absolute / least);
  return limit < 0.5 && kAlike * limit * least < atol ? std::optional(rounded_up(limit))
                                                      : std::nullopt;
}

std::vector<LevelLimit> level_limits(const Step& step, const Resolution& resolution,
                                     const RawLimits& raw, double atol) {
  const double factor =
      std::max(kNoiseFactor, step.greatest() > 0 ? raw.greatest / step.greatest() : 0);
  std::vector<LevelLimit> limits;
  if (resolution.magnitude == 0) return limits;
  for (std::size_t p = 0; p < step.extent.profiles.size(); ++p) {
    const Profile& profile = step.extent.profiles[p];
    const std::vector<Maxima> bins = furthest(step, p);
    const std::vector<double> early = profile.axis == 0 && step.at.empty()
                                          ? limits_before_growth(bins, resolution, factor, atol)
                                          : std::vector(bins.size(), HUGE_VAL);
    // Of the bins that share the latest limit; 0 if the bin before has none.
    double least = 0;
    for (std::size_t i = 0; i < bins.size(); ++i) {
      const double limit =
          std::min(early[i], limit_on_bin(step, resolution, atol, factor, bins, i));
      if (!(limit * kAlike < atol)) {
        least = 0;
        continue;
      }
      const std::uint64_t first = profile.start + i * profile.width;
      if (least == 0 || std::max(limit, limits.back().atol) > kAlike * std::min(limit, least)) {
        limits.push_back({profile.axis, first});
        least = limit;
      }
      least = std::min(least, limit);
      limits.back().last = std::min(first + profile.width, profile.end) - 1;
      limits.back().atol = std::max(limits.back().atol, limit);
    }
  }
  for (LevelLimit& limit : limits) limit.atol = rounded_up(limit.atol);
  return limits;
}

}  // namespace repdiff
