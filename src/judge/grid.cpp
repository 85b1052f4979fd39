#include "judge/grid.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kernel/element.h"
#include "model/text.h"

namespace repdiff {
namespace {

double greatest_diff_of(const Statistics& statistics) {
  return std::max(-statistics.min_diff, statistics.max_diff);
}

double magnitude_of_a(const Summary& summary) {
  return std::max(-summary.least_a, summary.greatest_a);
}

// What single-precision arithmetic may have done to the values before they were packed.
struct NoiseBeforePacking {
  double bias = 0;
  double rms = 0;
};

// Steps far finer than f32's ULPs show whether A's values were f32.
bool is_wider_than_f32(const Rule& rule, const Summary& summary) {
  const auto could_be_f32 = [&](double x) {
    return std::fabs(x) <= FLT_MAX && std::fabs(x - static_cast<float>(x)) <= rule.a.step;
  };
  return 256 * rule.a.step < FLT_EPSILON * magnitude_of_a(summary) &&
         !(could_be_f32(summary.least_a) && could_be_f32(summary.greatest_a));
}

NoiseBeforePacking noise_before_packing(const Summary& summary, const Statistics& statistics) {
  const double size = statistics.norm_sum / 2 / std::sqrt(static_cast<double>(statistics.compared));
  // Noise is small beside the field's variation, however large its offset.
  const double variation = (summary.greatest_a - summary.least_a) / kFewestSteps;
  return {.bias = bias_of_noise(summary), .rms = std::min(8 * FLT_EPSILON * size, variation)};
}

Finding check_single_values(const Rule& rule, const Summary& summary) {
  const KernelConfig& config = rule.config;
  const int of_steps = excusing_exponent(config.threshold.unit, {config.limits.atol, 0});
  const int limit = std::max(of_steps, typical_exponent(summary));
  Finding finding = too_far(summary.over_limit.above(limit), kGreatestOverLimit,
                            " by more than packing and noise allow, " +
                                number_text(std::ldexp(config.threshold.unit, limit)));
  if (finding.failing > 0) return finding;
  // The noise of the large values reaches small ones where sums cancel, which is rare.
  if (static_cast<double>(summary.beyond) >
      config.limits.rtol * static_cast<double>(summary.differing)) {
    return too_far(summary.beyond, kGreatestBeyond,
                   " by more than the packing allows, " + number_text(config.limits.atol));
  }
  finding.excused = summary.beyond;
  return finding;
}

// Why rounding and noise do not explain differences that are each small enough.
std::string not_rounding_reason(const Rule& rule, const Summary& summary,
                                const Statistics& statistics, const NoiseBeforePacking& noise) {
  const double step = rule.a.step;
  const auto in_steps = [&](double x) { return number_text(x / step) + " packing steps"; };
  const double span = summary.greatest_a - summary.least_a;
  if (std::rint(span / step) < kFewestSteps)
    return "A spans only " + in_steps(span) + ", too few to excuse any as rounding";
  const double rounding = (rule.b.step > 2 * step ? step : std::max(step, rule.b.step)) / 2;
  std::string reason = bias_reason(statistics, step, "packing steps", noise.bias);
  if (reason.empty() && statistics.rms_diff > rounding + noise.rms)
    reason = "the RMS difference is " + in_steps(statistics.rms_diff) + ", too much for rounding";
  return reason;
}

}  // namespace

std::string bias_reason(const Statistics& differences, double step, std::string_view steps_name,
                        double noise) {
  if (differences.differing == 0) return {};
  // Equal values round alike, so a share of them may well go one way.
  const double alike = step / kFewestSteps;
  const double by_chance =
      2 * differences.rms_diff / std::sqrt(static_cast<double>(differences.compared));
  if (std::fabs(differences.mean_diff) <= alike + by_chance + noise) return {};
  return "the mean difference is " + number_text(differences.mean_diff / step) + " " +
         std::string(steps_name) + ", a bias and not rounding";
}

double bias_of_noise(const Summary& summary) {
  return std::ldexp(2.0 * FLT_EPSILON, typical_exponent(summary));
}

Finding check_packed(const Rule& rule, const Summary& summary, const Statistics& statistics) {
  if (summary.significant == 0) return {};
  const double step = rule.a.step;
  const double greatest_diff = greatest_diff_of(statistics);
  // Noise in the reference value moves every point alike, zeros too, and changes no packed integer.
  if (greatest_diff <= 1e-4 * std::min(step, magnitude_of_a(summary))) return {};

  const bool is_wider = is_wider_than_f32(rule, summary);
  const NoiseBeforePacking noise =
      is_wider ? NoiseBeforePacking{} : noise_before_packing(summary, statistics);
  Finding finding = check_single_values(rule, summary);
  // A step that is too coarse earns B nothing, but B may still be as close as if it had none.
  if (rule.b.step > std::max(2 * step, noise.bias) &&
      (greatest_diff > rule.config.limits.atol || statistics.rms_diff > step / 2)) {
    finding.reason =
        "B's packing is " + number_text(rule.b.step / step) + " times as coarse as A's";
  }
  // A field that is all but constant has no variation to measure its last bits against.
  if (!finding.reason.empty() || greatest_diff <= noise.bias) return finding;
  finding.reason = not_rounding_reason(rule, summary, statistics, noise);
  if (finding.reason.empty() && is_wider && greatest_diff > rule.config.limits.atol)
    finding.reason = "a value differs by " + number_text(greatest_diff / step) + " packing steps";
  return finding;
}

}  // namespace repdiff
