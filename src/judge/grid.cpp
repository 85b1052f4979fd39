#include "judge/grid.h"

#include <algorithm>
#include <cmath>

#include "model/text.h"

namespace repdiff {
namespace {

Finding check_single_precision(const Threshold& threshold, const Summary& summary,
                               const Statistics& statistics) {
  if (summary.significant == 0) return {};
  Finding finding = too_far(summary.over_limit.above(typical_exponent(summary)), kGreatestOverLimit,
                            " by more than " + number_text(threshold.rtol) + " relative");
  finding.excused = summary.over_limit.total() - finding.failing;
  if (finding.failing == 0 && statistics.rel_diff > threshold.rtol / 10)
    finding.reason = "rel-diff is above " + number_text(threshold.rtol / 10);
  return finding;
}

// Why rounding to the two sides' steps does not explain differences that are each small enough.
std::string not_rounding_reason(const Rule& rule, const Summary& summary,
                                const Statistics& statistics) {
  const double step = rule.a.step;
  const auto in_steps = [&](double x) { return number_text(x / step) + " packing steps"; };
  const double span = summary.greatest_a - summary.least_a;
  // A step that is too coarse earns B nothing, but B may still be as close as if it had none.
  const double greatest_diff = std::max(-statistics.min_diff, statistics.max_diff);
  if (rule.b.step > 2 * step && (greatest_diff > step || statistics.rms_diff > step / 2)) {
    return "B's packing is " + number_text(rule.b.step / step) + " times as coarse as A's";
  }
  if (std::rint(span / step) < 16) {
    return "A spans only " + in_steps(span) + ", too few to excuse any as rounding";
  }
  if (statistics.rms_diff > std::max(step, rule.b.step) / 2) {
    return "the RMS difference is " + in_steps(statistics.rms_diff) + ", too much for rounding";
  }
  if (std::fabs(statistics.mean_diff) >
      step * (1.0 / 16 + 1 / static_cast<double>(statistics.compared))) {
    return "the mean difference is " + in_steps(statistics.mean_diff) + ", a bias and not rounding";
  }
  return {};
}

}  // namespace

Finding check_packed(const Rule& rule, const Summary& summary, const Statistics& statistics) {
  Finding noise = check_single_precision(rule.config.threshold, summary, statistics);
  if (noise.reason.empty()) return noise;
  // Noise in the reference value moves every point alike, zeros too, and changes no packed integer.
  const double scale = std::min(rule.a.step, std::max(-summary.least_a, summary.greatest_a));
  const double greatest_diff = std::max(-statistics.min_diff, statistics.max_diff);
  if (greatest_diff <= rule.config.threshold.rtol * scale) return {};
  Finding rounding =
      too_far(summary.beyond, kGreatestBeyond,
              " by more than the packing allows, " + number_text(rule.config.limits.atol));
  if (rounding.failing == 0) rounding.reason = not_rounding_reason(rule, summary, statistics);
  return noise.failing < rounding.failing ? noise : rounding;
}

}  // namespace repdiff
