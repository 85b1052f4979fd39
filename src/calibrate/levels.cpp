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
  // A few values may be quiet by chance, so they borrow from the levels beside them.
  const std::size_t reach = step.compared / bins.size() < kFewValues ? 1 : 0;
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

}  // namespace

std::vector<LevelLimit> level_limits(const Step& step, const Resolution& resolution,
                                     const RawLimits& raw, double atol) {
  const double factor =
      std::max(kNoiseFactor, step.greatest() > 0 ? raw.greatest / step.greatest() : 0);
  std::vector<LevelLimit> limits;
  if (resolution.magnitude == 0) return limits;
  for (std::size_t p = 0; p < step.extent.profiles.size(); ++p) {
    const Profile& profile = step.extent.profiles[p];
    const std::vector<Maxima> bins = furthest(step, p);
    // Of the bins that share the latest limit; 0 if the bin before has none.
    double least = 0;
    for (std::size_t i = 0; i < bins.size(); ++i) {
      const double limit = limit_on_bin(step, resolution, atol, factor, bins, i);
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
