#include "judge/outliers.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "array/decode_block.h"
#include "judge/conditions.h"
#include "judge/floats.h"
#include "judge/second_look.h"
#include "judge/values.h"
#include "judge/verdict.h"

namespace repdiff {
namespace {

// An outlier's |d| exceeds both.
struct OutlierLimits {
  double atol;
  double rtol;
};

// B as f64, with A's value in place of each outlier.
class WithoutOutliers final : public Cursor {
 public:
  WithoutOutliers(const Variable& a, const Variable& b, OutlierLimits limits)
      : a_(a), b_(b), in_a_(a.open()), in_b_(b.open()), limits_(limits) {}

  void load(const Box& tile) override {
    in_a_->load(tile);
    in_b_->load(tile);
  }

  const void* next(std::size_t count) override {
    x_.resize(count);
    y_.resize(count);
    decode_block(a_.encoding, in_a_->next(count), std::span(x_));
    decode_block(b_.encoding, in_b_->next(count), std::span(y_));
    std::ranges::transform(x_, y_, y_.begin(), [limits = limits_](double x, double y) {
      const double limit = std::max(limits.atol, limits.rtol * std::max(std::abs(x), std::abs(y)));
      return std::abs(x - y) > limit ? x : y;
    });
    return y_.data();
  }

 private:
  const Variable& a_;
  const Variable& b_;
  std::unique_ptr<Cursor> in_a_;
  std::unique_ptr<Cursor> in_b_;
  OutlierLimits limits_;
  std::vector<double> x_;
  std::vector<double> y_;
};

Variable without_outliers(const Check& check, int typical_exponent) {
  const KernelConfig& config = check.rule.config;
  const OutlierLimits limits{
      std::max(std::ldexp(config.threshold.unit, typical_exponent), config.limits.atol),
      config.threshold.rtol};
  Variable b = *check.match->b;
  b.encoding = {.nan_is_missing = true};
  b.open = [&check, limits] {
    return std::make_unique<WithoutOutliers>(*check.match->a, *check.match->b, limits);
  };
  return b;
}

// Judges the values that are no outliers, and leaves their summary in `rest`.
Judgement judge_rest(const Check& check, Summary& rest, const Remeasure& remeasure) {
  const Rule& rule = check.rule;
  if (rule.automatic == AutoRule::none && rule.tolerance.norm_tol) {
    const Rule on_norm = choose_rule({.norm_tol = rule.tolerance.norm_tol}, rule.a, rule.b);
    return judge_arrays(on_norm, check.a(), check.b(), rest, remeasure);
  }
  if (rule.automatic == AutoRule::none) rest.beyond = 0;
  if (rule.automatic == AutoRule::equal) rest.differing = 0;
  // A second pass has only the digits of f64.
  if ((rule.automatic != AutoRule::floats && rule.automatic != AutoRule::packed) ||
      rule.a.dtype == DType::f128 || rule.b.dtype == DType::f128)
    return judge(rule, rest);
  // The default rule also limits the norm, which outliers would swamp. And a large one raises the
  // typical size, so that smaller ones show only once it is gone.
  constexpr int kMostPasses = 8;
  const auto exponent_of_rest = [&] {
    return rule.automatic == AutoRule::floats ? excused_exponent(rule, rest)
                                              : typical_exponent(rest);
  };
  Variable b = *check.match->b;
  int typical = std::numeric_limits<int>::max();
  for (int pass = 0; pass < kMostPasses && rest.significant > 0 && exponent_of_rest() < typical &&
                     judge(rule, rest).statistics.failing > 0;
       ++pass) {
    typical = exponent_of_rest();
    b = without_outliers(check, typical);
    rest = remeasure(check.a(), {check.pair->b->label, b}, rule, std::nullopt).summary;
  }
  return judge_arrays(rule, check.a(), {check.pair->b->label, b}, rest, remeasure);
}

}  // namespace

void allow_outliers(Judgement& judgement, const Check& check, const Summary& summary,
                    const Remeasure& remeasure) {
  const std::optional<Outliers>& outliers = check.resolved.criteria.outliers;
  const Rule& rule = check.rule;
  if (!outliers || judgement.statistics.failing == 0 || rule.a.dtype == DType::text ||
      is_strict(rule) || check.match->named->is_attribute || rule.tolerance.exact ||
      !check.resolved.envelope.empty())
    return;
  if (summary.mismatched > 0 || (rule.tolerance.fail_on_nan && summary.non_finite > 0)) return;
  const std::uint64_t allowed = outliers->among(summary.compared);
  std::uint64_t count = judgement.statistics.failing;
  Judgement rest;
  if (count <= allowed) {
    Summary others = summary;
    rest = judge_rest(check, others, remeasure);
    count = std::max(count, summary.differing - others.differing);
  }
  if (count > allowed) {
    judgement.reason += "; --outliers allows " + count_text(allowed) +
                        (count > judgement.statistics.failing ? " of " + count_text(count) : "");
  } else if (rest.passed()) {
    judgement.statistics.failing = count;
    judgement = passing(judgement.statistics, false);
  } else {
    judgement.reason += "; --outliers allows that, but then " + rest.reason;
  }
}

}  // namespace repdiff
