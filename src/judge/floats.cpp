#include "judge/floats.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "kernel/element.h"
#include "model/text.h"

namespace repdiff {
namespace {

// Fewer values show no pattern, and no shape in their histogram.
constexpr std::uint64_t kEnoughValues = 16;
// A small value may have the error of the large ones that cancelled to give it. The greatest errors
// of one field scatter by this factor upwards, and by its square downwards.
constexpr double kScatter = 16;

// The distances of the significant values: entry k counts those from 2^k ULPs on. The last has all
// that are off by about half their size or more.
class Octaves {
 public:
  Octaves(const KernelConfig& config, const Summary& summary)
      : counts_(std::min(mantissa_bits(config.tail_type), kWidths - 1)) {
    for (std::size_t width = 1; width < summary.tail.size(); ++width)
      counts_[std::min(width, counts_.size()) - 1] += summary.tail[width];
  }

  int size() const { return static_cast<int>(counts_.size()); }
  std::uint64_t between(int first, int end) const {
    return std::accumulate(counts_.begin() + std::clamp(first, 0, size()),
                           counts_.begin() + std::clamp(end, 0, size()), std::uint64_t{0});
  }
  int median() const {
    int k = 0;
    while (2 * between(0, k + 1) < between(0, size())) ++k;
    return k;
  }

 private:
  std::vector<std::uint64_t> counts_;
};

// What is left when a background is subtracted has that one's last bit, and so no smaller
// differences. Whole numbers may be IDs.
bool has_coarser_last_bit(const Summary& summary, DType type) {
  const auto is_so = [&](const Argmax& pair) {
    const double apart = std::fabs(pair.a.number - pair.b.number);
    const double size = std::max(std::fabs(pair.a.number), std::fabs(pair.b.number));
    const double bit = std::ldexp(
        1.0, std::max(exponent_of(apart) - 5, exponent_of(size) - mantissa_bits(type) + 2));
    const auto is_multiple = [](double x, double unit) { return std::fmod(x, unit) == 0; };
    return is_multiple(pair.a.number, bit) && is_multiple(pair.b.number, bit) &&
           !is_multiple(apart, 1);
  };
  return mantissa_bits(type) >= 23 && is_so(summary.argmaxes[kGreatestDiff]) &&
         is_so(summary.argmaxes[kGreatestRelative]);
}

double greatest_diff(const Statistics& numbers) {
  return std::max(-numbers.min_diff, numbers.max_diff);
}

std::string pattern_reason(double range, const Statistics& numbers, double epsilon) {
  if (numbers.compared < kEnoughValues || range == 0 ||
      range >= kLeastContrast * numbers.rms_diff || numbers.rel_diff <= 4 * epsilon)
    return {};
  return "the RMS difference " + number_text(numbers.rms_diff) +
         " is a good part of the range of the values, " + number_text(range);
}

// Noise has small differences beside its large ones, in proportion. So an octave holds about twice
// as many as the four that end an octave below it, or fewer.
std::string cluster_reason(const Octaves& octaves, DType type) {
  constexpr std::uint64_t kByChance = 8;
  for (int k = first_suspect_octave(type); k + 1 < octaves.size(); ++k) {
    const std::uint64_t count = octaves.between(k, k + 1);
    if (count > kByChance + kByChance * octaves.between(k - 5, k - 1)) {
      return values_differ(count) + " by " + count_text(std::uint64_t{1} << k) +
             " ULPs or more, without the smaller differences that rounding leaves";
    }
  }
  return {};
}

// The values that are equal do not dilute those that differ.
std::string median_reason(const Octaves& octaves, const Summary& summary,
                          const Statistics& numbers) {
  // A tenth of the limit on single values, as for rel-diff.
  constexpr int kTenth = 7;
  const double peak = std::max(-summary.least_a, summary.greatest_a);
  const std::uint64_t count = octaves.between(kTenth, octaves.size());
  if (summary.significant < kEnoughValues || 2 * count <= summary.significant ||
      greatest_diff(numbers) <= kScatter * 0x1p-23 * peak)
    return {};
  return "most of the values that differ do so by 128 ULPs or more, too much for rounding";
}

std::string histogram_reason(const Rule& rule, const Summary& summary, const Statistics& numbers) {
  const DType type = rule.config.tail_type;
  if (type == DType::f128 || has_coarser_last_bit(summary, type)) return {};
  const Octaves octaves(rule.config, summary);
  std::string reason = cluster_reason(octaves, type);
  if (!reason.empty() || type == DType::f64) return reason;
  if (type == DType::f32) return median_reason(octaves, summary, numbers);
  // A 16-bit type has no room for a gap in its histogram.
  const std::uint64_t lost = octaves.between(octaves.size() - 1, octaves.size());
  if (lost <= std::max(numbers.compared / 4, kEnoughValues)) return {};
  return values_differ(lost) + " in their first digit, too many for cancellation";
}

// The conditions that the whole variable must meet, wherever its differences lie.
Finding check_whole(const Rule& rule, const Summary& summary, const Statistics& numbers) {
  std::string reason = norm_reason(rule, numbers, summary.greatest_a - summary.least_a);
  if (!reason.empty()) return {reason};
  reason = histogram_reason(rule, summary, numbers);
  if (!reason.empty()) return {reason, kGreatestRelative};
  return {summary.whole ? whole_numbers_reason(summary) : ""};
}

// The greatest error that the large levels show, and their size.
Maxima noise_in(const Profile& profile) {
  std::vector<Maxima> bins;
  std::ranges::copy_if(profile.bins, std::back_inserter(bins),
                       [](const Maxima& bin) { return bin.diff > 0; });
  if (bins.empty()) return {};
  // The median over the larger half, which a few wrong levels do not move.
  std::ranges::stable_sort(bins, {}, &Maxima::magnitude);
  const std::span<Maxima> larger = std::span(bins).subspan(bins.size() / 2);
  const std::size_t middle = (larger.size() - 1) / 2;
  const double magnitude = larger[middle].magnitude;
  std::ranges::sort(larger, {}, &Maxima::diff);
  return {magnitude, larger[middle].diff};
}

Maxima noise_in(const Profiles& profiles) {
  Maxima noise;
  for (const Profile& profile : profiles) {
    const Maxima own = noise_in(profile);
    noise = {std::max(noise.magnitude, own.magnitude), std::max(noise.diff, own.diff)};
  }
  return noise;
}

// A level may be this far off for its size, whatever the others show. In f32 the relative limit is
// wide enough to hide a pattern.
double level_limit(const Rule& rule) {
  return rule.config.threshold.rtol / (rule.config.tail_type == DType::f32 ? 10 : 1);
}

// From the median distance, at the typical size.
double uniform_noise(const Rule& rule, const Summary& summary) {
  const int bits = mantissa_bits(rule.config.tail_type);
  return std::ldexp(1.0,
                    Octaves(rule.config, summary).median() + 1 + typical_exponent(summary) - bits);
}

int exponent_for(const Threshold& threshold, double diff) {
  return diff > 0 ? excusing_exponent(threshold.unit, {std::min(diff, 0x1p1023), 0})
                  : kLeastExcuse - 1;
}

// Values that cancel lose any number of digits, so the distances run on without a gap.
bool has_gap(const Octaves& octaves, DType type) {
  constexpr int kWidestGap = 8;
  if (type == DType::f128) return true;
  int last = type == DType::f64 ? first_suspect_octave(type) : 0;
  for (int k = 0; k < octaves.size(); ++k) {
    if (octaves.between(k, k + 1) == 0) continue;
    if (k - last > kWidestGap) return true;
    last = k;
  }
  return false;
}

}  // namespace

// Up to here a whole field may be off in one direction, as when its normaliser is rounded anew.
// f64 has the room for a long calculation to do so many times over.
int first_suspect_octave(DType type) {
  if (mantissa_bits(type) < 23) return 2;
  return type == DType::f32 ? 4 : 20;
}

double norm_limit(const Rule& rule) {
  // Two runs in a 16-bit type differ by a few ULPs in most values.
  const double of_last_bits =
      is_computed_wider(rule) ? 0 : power_of_two(1 - mantissa_bits(rule.config.tail_type));
  return std::max(rule.config.threshold.rtol / 10, of_last_bits);
}

std::string norm_reason(const Rule& rule, const Statistics& numbers, double range) {
  const std::string reason = rel_diff_reason(numbers.rel_diff, norm_limit(rule));
  const double epsilon = power_of_two(-std::min(mantissa_bits(rule.config.tail_type), 52));
  return reason.empty() ? pattern_reason(range, numbers, epsilon) : reason;
}

// A level whose errors are large for its own size, and not those of the large values either. A
// wrong level crosses all those of the other axes, so only its own axis shows how large they are.
std::string level_reason(const Rule& rule, const Profiles& profiles, std::uint64_t count) {
  const double noise = noise_in(profiles).diff;
  const Threshold& threshold = rule.config.threshold;
  for (const Profile& profile : profiles) {
    const double along = noise_in(profile).diff;
    // In a 16-bit type, a channel that is nearly always zero may well lose its only values.
    const bool needs_digit =
        mantissa_bits(rule.config.tail_type) >= 23 && count / profile.bins.size() >= kEnoughValues;
    for (const auto [magnitude, diff] : profile.bins) {
      if (diff == 0 || std::max(magnitude, diff) < threshold.flush_below) continue;
      const bool is_above = diff > level_limit(rule) * magnitude && diff > kScatter * along;
      const bool is_below =
          diff > threshold.rtol * magnitude && diff < noise / (kScatter * kScatter);
      if (!is_above && !is_below && !(needs_digit && diff >= magnitude / 2)) continue;
      return "a level along axis " + std::to_string(profile.axis) + " with values up to " +
             number_text(magnitude, 2) + " differs by " + number_text(diff, 2) +
             (is_above || is_below
                  ? ", and the large ones by " + number_text(is_above ? along : noise, 2)
                  : ", and so has no digit left");
    }
  }
  return {};
}

int excused_exponent(const Rule& rule, const Summary& summary) {
  const int typical = typical_exponent(summary);
  if (is_computed_wider(rule) || rule.config.tail_type == DType::f128) return typical;
  return std::min(typical,
                  exponent_for(rule.config.threshold, kScatter * uniform_noise(rule, summary)));
}

bool is_in_doubt(const Rule& rule, const Summary& summary, const Statistics& statistics) {
  return rule.automatic == AutoRule::floats && !is_computed_wider(rule) && summary.count > 1 &&
         summary.mismatched == 0 && summary.significant > 0 &&
         statistics.max_rel > level_limit(rule) &&
         check_whole(rule, summary, statistics).reason.empty();
}

Finding check_floats(const Rule& rule, const Summary& summary, const Statistics& statistics,
                     const Profiles* profiles) {
  if (summary.significant == 0) return {};
  const Threshold& threshold = rule.config.threshold;
  const std::uint64_t far = summary.over_limit.total();
  const Maxima seen = profiles != nullptr ? noise_in(*profiles) : Maxima();
  // Where the large values are far off too, their error is no noise.
  const bool is_known = profiles != nullptr && seen.diff <= threshold.rtol * seen.magnitude;
  const double noise = is_known ? seen.diff : uniform_noise(rule, summary);
  const int exponent = is_known              ? exponent_for(threshold, kScatter * noise)
                       : profiles != nullptr ? kLeastExcuse - 1
                                             : excused_exponent(rule, summary);
  const std::string how = " by more than " + number_text(threshold.rtol) + " relative";
  Finding finding = too_far(summary.over_limit.above(exponent), kGreatestOverLimit, how);
  finding.excused = far - finding.failing;
  if (finding.failing > 0) return finding;
  if (is_computed_wider(rule)) {
    finding.reason = rel_diff_reason(statistics.rel_diff, norm_limit(rule));
    if (finding.reason.empty() && summary.whole) finding.reason = whole_numbers_reason(summary);
    return finding;
  }
  finding = check_whole(rule, summary, statistics);
  finding.excused = far;
  if (!finding.reason.empty()) return finding;

  if (is_known) finding.reason = level_reason(rule, *profiles, summary.count);
  if (far == 0) return finding;
  // Then only the few that chance brings near zero are excused, and only with the others' error.
  if (finding.reason.empty() && has_gap(Octaves(rule.config, summary), rule.config.tail_type) &&
      (far > std::min<std::uint64_t>(3, summary.significant / kEnoughValues) ||
       summary.over_limit.above(exponent_for(threshold, noise / (kScatter * kScatter)) - 1) <
           far)) {
    finding.reason = values_differ(far) + how + ", and the others by far less";
  }
  if (!finding.reason.empty()) finding.evidence = kGreatestRelative;
  return finding;
}

}  // namespace repdiff
