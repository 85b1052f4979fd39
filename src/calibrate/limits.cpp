#include "calibrate/limits.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "calibrate/powers.h"
#include "model/dtype.h"
#include "model/text.h"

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
  return log_of(std::max({distance, floor / 4, kLeast}));
}

double limit_of(double raw, double floor) {
  return floor > 0 ? rounded_up(std::clamp(std::max(raw, floor), kLeast, kGreatest)) : 0;
}

Interval rel_diffs_of(const Step& step) {
  const auto [lowest, highest] = std::ranges::minmax(step.members, {}, &Distance::rel_diff);
  return {lowest.rel_diff, highest.rel_diff};
}

// To two digits, as a policy has them.
Interval rounded_rel_diffs(const Step& step) {
  const auto rounded = [](double rel_diff) {
    const std::string text = number_text(std::min(rel_diff, kGreatest), 2);
    std::from_chars(text.data(), text.data() + text.size(), rel_diff);
    return rel_diff;
  };
  const Interval seen = rel_diffs_of(step);
  return {rounded(seen.least), rounded(seen.greatest)};
}

// Of the reference and the members.
double size_of_residual(const Step& step) {
  return std::max({-step.extent.values.least, step.extent.values.greatest, step.greatest()});
}

double generated_factor(std::size_t step, std::size_t steps) {
  constexpr std::size_t kRising = 10;
  const auto capped = [&](std::size_t n) {
    return static_cast<double>(std::clamp<std::size_t>(n, 1, kRising));
  };
  return kGeneratedNoiseFactor * std::sqrt(capped(step) / capped(steps - 1));
}

// One number's noise may be near zero by chance: once in twelve, the next run's is 8 times as
// large. So a few numbers borrow from the steps beside them, and get more room.
double limit_on_few(double factor, std::span<const Step> steps, std::size_t at,
                    const Resolution& resolution) {
  const std::size_t first = at > 0 && steps[at].is_moved() ? at - 1 : at;
  // The initial state borrows from nothing. A count may flip some steps sooner than in any run.
  const bool counts = is_integer(steps[at].extent.dtype);
  const std::size_t ahead = at == 0 && !steps[at].is_moved() ? 0 : counts ? 3 : 1;
  const std::size_t end = std::min(at + 1 + ahead, steps.size());
  double noise = 0;
  std::uint64_t samples = 0;
  for (const Step& step : steps.subspan(first, end - first)) {
    noise = std::max(noise, step.greatest());
    samples += step.compared * step.members.size();
  }
  if (samples > 2 || counts) return factor * noise;
  const double wide = (samples == 2 ? 16 : 256) * noise;
  // A difference that shows in the first digits is no lucky draw.
  return std::max(factor * noise, std::min(wide, resolution.magnitude / 128));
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

std::vector<RawLimits> multiples_of_noise(bool is_generated, std::span<const Step> steps,
                                          std::span<const Resolution> resolutions) {
  std::vector<RawLimits> limits;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    const double factor = is_generated ? generated_factor(i, steps.size()) : kNoiseFactor;
    limits.push_back(step.is_field()
                         ? RawLimits{factor * step.greatest(), factor * rel_diffs_of(step).greatest}
                         : RawLimits{limit_on_few(factor, steps, i, resolutions[i]), 1});
  }
  return limits;
}

bool is_residual(std::span<const Step> steps, std::span<const Resolution> resolutions) {
  constexpr double kLargestResidual = 1e-5;
  bool is_moved = false;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    const double size = size_of_residual(step);
    if (size == 0) continue;
    if (size > kLargestResidual) return false;
    // A result that has decayed into noise starts out with digits that all runs agree on.
    if (!is_moved && (rel_diffs_of(step).greatest < (step.is_field() ? 1.0 / 16 : 1.0 / 64) ||
                      step.greatest() <= resolutions[i].relative * size))
      return false;
    is_moved = true;
  }
  return is_moved;
}

Bounds bounds_of(const Step& step, const Resolution& resolution, const RawLimits& limits) {
  Bounds bounds{step.at, limit_of(limits.greatest, resolution.greatest)};
  if (step.is_moved()) bounds.atol = std::max(bounds.atol, limit_of(limits.greatest, kLeast));
  bounds.members = rounded_rel_diffs(step);
  const double norm_tol = limit_of(limits.rel_diff, rel_diff_floor(step, resolution));
  if (norm_tol < kUselessRelDiff && (norm_tol > 0 || !step.is_moved())) bounds.norm_tol = norm_tol;
  return bounds;
}

void mark_if_saturated(Bounds& bounds, const Step& step, const Resolution& resolution) {
  // Two unrelated states of a field differ by over half its range at worst, and by about a quarter
  // in the mean square.
  const bool passes_unrelated =
      bounds.atol >= resolution.size / 2 &&
      (!bounds.norm_tol || *bounds.norm_tol * step.rms_sum >= resolution.size / 8);
  if (!passes_unrelated || !step.is_moved()) return;
  bounds.tested = false;
  bounds.norm_tol.reset();
  bounds.atol = limit_of(10 * std::max(step.greatest(), resolution.size), kLeast);
}

Bounds residual_bounds(const Step& step, std::span<const Step> steps) {
  // A single sum's rounding varies more from run to run than a field's greatest does.
  constexpr double kRoom = 32;
  double size = 0;
  for (const Step& other : steps) size = std::max(size, size_of_residual(other));
  return {.at = step.at,
          .atol = limit_of(kRoom * size, kLeast),
          .members = rounded_rel_diffs(step),
          .is_residual = true};
}

double least_change_caught(const Bounds& bounds, const Step& step, const Resolution& resolution) {
  // Counts that must be equal.
  if (bounds.atol == 0) return rounded_up(1 / resolution.magnitude);
  // Scaling all values by 1 + x makes a rel-diff of about x / 2, unless fill values swamp it.
  const double swamping = std::max(1.0, step.rms_sum / 2 / resolution.magnitude);
  return rounded_up(std::min({bounds.atol / resolution.magnitude,
                              2 * swamping * bounds.norm_tol.value_or(HUGE_VAL), 10.0}));
}

double rounded_up(double limit) {
  const std::string text = limit_text(limit);
  std::from_chars(text.data(), text.data() + text.size(), limit);
  return limit;
}

}  // namespace repdiff
