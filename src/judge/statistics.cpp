#include "judge/statistics.h"

#include <algorithm>
#include <cmath>

#include "kernel/decode.h"
#include "kernel/wide.h"

#include "model/fill_value.h"

namespace repdiff {

Statistics statistics_of(const Summary& summary) {
  Statistics out;
  out.count = summary.count;
  out.compared = summary.compared;
  out.differing = summary.differing;
  out.mismatched = summary.mismatched;
  if (summary.compared == 0) return out;

  const Scaled norm_diff = summary.sums[kSquaredDiffs].root();
  const Scaled norm_sum = summary.sums[kSquaredSums].root();
  const double root_count = std::sqrt(static_cast<double>(summary.compared));
  out.min_diff = summary.min_diff;
  out.max_diff = summary.max_diff;
  out.mean_diff = summary.sums[kDiffs].quotient(summary.compared);
  out.rms_diff = std::ldexp(norm_diff.value / root_count, norm_diff.exponent);
  out.norm_diff = norm_diff.to_double();
  out.norm_sum = norm_sum.to_double();
  if (norm_diff.value != 0) {
    out.rel_diff =
        std::ldexp(norm_diff.value / norm_sum.value, norm_diff.exponent - norm_sum.exponent);
  }
  out.max_rel = summary.argmaxes[kGreatestRelative].magnitude();
  const Argmax& worst = summary.argmaxes[kGreatestDiff];
  const double moved = std::max(std::fabs(worst.a.number), std::fabs(worst.b.number));
  out.has_fill_value =
      summary.least_a <= summary.greatest_a &&
      (is_fill_beside(moved, summary.least_a) || is_fill_beside(moved, summary.greatest_a));
  out.max_ulp = summary.max_distance;
  const auto last = std::find_if(summary.histogram.rbegin(), summary.histogram.rend(),
                                 [](std::uint64_t count) { return count > 0; });
  out.ulp_histogram.assign(summary.histogram.begin(), last.base());
  return out;
}

std::shared_ptr<const Truth> weigh_against_truth(const Summary& a, const Summary& b) {
  Truth truth{statistics_of(a), statistics_of(b)};
  // A NaN where the truth has a number is worse than any error.
  const std::pair of_a(truth.a.mismatched, truth.a.norm_diff);
  const std::pair of_b(truth.b.mismatched, truth.b.norm_diff);
  if (of_a != of_b) truth.closer = of_a < of_b ? Truth::Closer::a : Truth::Closer::b;
  return std::make_shared<Truth>(std::move(truth));
}

Value value_of(const Sample& sample, DType reported) {
  Value value{reported, sample.masked, sample.number};
  if (sample.masked) return value;
  if (sample.plain_type == DType::f128) {
    value.exact = wide_text(sample);
  } else if (is_signed_integer(sample.plain_type)) {
    value.exact = std::to_string(sign_extended(sample.plain_type, sample.stored[0]));
  } else if (is_integer(sample.plain_type)) {
    value.exact = std::to_string(sample.stored[0]);
  }
  return value;
}

}  // namespace repdiff
