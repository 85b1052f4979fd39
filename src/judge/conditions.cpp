#include "judge/conditions.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "judge/floats.h"
#include "judge/grid.h"
#include "kernel/element.h"
#include "model/text.h"

namespace repdiff {
namespace {

Finding check_coordinate(const Rule& rule, const Summary& summary) {
  if (summary.differing == 0) return {};
  const DType type = rule.config.tail_type;
  const double largest = std::max(-summary.least_a, summary.greatest_a);
  const int ulps_log2 = coordinate_ulps_log2(type);
  // Nothing real is this large. It is an undeclared fill value, and would excuse any shift.
  constexpr double kFillValue = 1e19;
  if (largest >= kFillValue) {
    const std::uint64_t far =
        std::accumulate(summary.tail.begin() + ulps_log2 + 2, summary.tail.end(), std::uint64_t{0});
    return too_far(
        far, kGreatestDiff,
        " by " + std::to_string(2 << ulps_log2) + " ULPs or more, too much for a coordinate");
  }
  const int binade =
      std::max(largest > 0 ? exponent_of(largest) - 1 : kLeastExcuse, least_normal_exponent(type));
  // A wider type gets f64's allowance, as it does for data.
  const int limit = binade - std::min(mantissa_bits(type), 52) + ulps_log2;
  Finding finding = too_far(
      summary.over_limit.above(limit), kGreatestOverLimit,
      " by more than " + number_text(std::ldexp(1, limit)) + ", the limit for this coordinate");
  if (finding.failing == 0 && summary.whole) finding.reason = whole_numbers_reason(summary);
  return finding;
}

std::string why_equal(const Rule& rule) {
  if (rule.tolerance.exact) return "";
  if (is_coordinate(rule)) return ", and this coordinate must be equal";
  if (rule.a.role == Role::category || rule.b.role == Role::category)
    return ", and categories must be equal";
  if (is_8_bit_float(rule.a.dtype)) return ", and 8-bit floats must be equal";
  return is_integer(rule.a.dtype) ? ", and integers must be equal" : "";
}

}  // namespace

std::string values_differ(std::uint64_t count) {
  return count_text(count, "value") + (count == 1 ? " differs" : " differ");
}

std::string rel_diff_reason(double rel_diff, double limit) {
  if (rel_diff <= limit) return {};
  int digits = 3;
  while (number_text(rel_diff, digits) == number_text(limit, digits)) ++digits;
  return "rel-diff " + number_text(rel_diff, digits) + " is above " + number_text(limit, digits);
}

std::string whole_numbers_reason(const Summary& summary) {
  return values_differ(summary.differing) + ", and whole numbers have no rounding noise";
}

Finding too_far(std::uint64_t count, ArgmaxKind worst, const std::string& how) {
  if (count == 0) return {};
  return {values_differ(count) + how, worst, count, worst};
}

int typical_exponent(const Summary& summary) {
  const auto count = static_cast<std::int64_t>(summary.significant);
  const std::int64_t total = summary.significant_exponents;
  return static_cast<int>(total / count - (total % count < 0 ? 1 : 0));
}

Finding check_limits(const Rule& rule, const Summary& summary, const Statistics& statistics) {
  Finding finding;
  if (rule.tolerance.limits_values()) {
    Tolerance on_values = rule.tolerance;
    on_values.norm_tol.reset();
    finding = too_far(summary.beyond, kGreatestBeyond,
                      " by more than " + options_text(on_values, exact_text));
  }
  if (finding.reason.empty() && rule.tolerance.norm_tol) {
    finding.reason = rel_diff_reason(statistics.rel_diff, *rule.tolerance.norm_tol);
  }
  return finding;
}

Finding check_auto(const Rule& rule, const Summary& summary, const Statistics& statistics,
                   const Profiles* profiles) {
  switch (rule.automatic) {
    case AutoRule::floats:
      return check_floats(rule, summary, statistics, profiles);
    case AutoRule::packed:
      return check_packed(rule, summary, statistics);
    case AutoRule::coordinate:
      return check_coordinate(rule, summary);
    case AutoRule::equal:
      return too_far(summary.differing, kGreatestDiff, why_equal(rule));
    case AutoRule::none:
      break;
  }
  return {};
}

}  // namespace repdiff
