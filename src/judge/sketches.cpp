#include "judge/sketches.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/envelope.h"
#include "judge/estimates.h"
#include "judge/floats.h"
#include "judge/grid.h"
#include "judge/slices.h"
#include "judge/verdict.h"
#include "kernel/element.h"
#include "kernel/kernel.h"
#include "model/text.h"

namespace repdiff {
namespace {

double peak_of(const SketchPart& part) {
  return std::max(-part.values.least, part.values.greatest);
}

double limit_on_norm(const Rule& rule) {
  return rule.automatic == AutoRule::floats ? norm_limit(rule)
                                            : rule.tolerance.norm_tol.value_or(HUGE_VAL);
}

// In place of the gap in a histogram: the error of the large values would reach the levels in
// between too.
std::string quiet_level_reason(const Rule& rule, Profiles profiles) {
  constexpr double kScatter = 256;
  for (Profile& profile : profiles) {
    std::ranges::stable_sort(profile.bins, std::greater(), &Maxima::magnitude);
    double quietest = HUGE_VAL;
    for (const auto [size, diff] : profile.bins) {
      if (diff == 0 || std::max(size, diff) < rule.config.threshold.flush_below) continue;
      quietest = std::min(quietest, diff);
      if (diff > norm_limit(rule) * size && diff > kScatter * quietest)
        return fmt::format("a level with values near {} differs by {}, and a larger one by {}",
                           number_text(size, 2), number_text(diff, 2), number_text(quietest, 2));
    }
  }
  return {};
}

// Each method gives the reason why its conditions fail, or nothing.
class SketchJudge {
 public:
  SketchJudge(const Check& check, const Sketch& a, const Sketch& b, const Statistics& numbers)
      : check_(check),
        rule_(check.rule),
        a_(a),
        b_(b),
        numbers_(numbers),
        outlier_(estimate_outlier(a.ordinary, b.ordinary)) {}

  std::string reason() const {
    if (a_.mask_hash != b_.mask_hash) return "NaNs, infinities or masks are in other places";
    if (rule_.tolerance.fail_on_nan && (a_.has_non_finite || b_.has_non_finite))
      return "it holds a NaN or an infinity";
    if (a_.hash == b_.hash)
      return rule_.tolerance.exact && rule_.a.dtype != rule_.b.dtype
                 ? "the values are equal, but not their types"
                 : "";
    if (rule_.automatic == AutoRule::equal || rule_.a.dtype == DType::text)
      return "its values must be equal, and their hash differs";
    // A limit on their norm is all that can hold them, and the greatest would swamp that.
    const Interval& huge = a_.huge.values;
    if (a_.huge_hash != b_.huge_hash &&
        (a_.huge.count != b_.huge.count || huge.greatest > 1024 * huge.least ||
         (rule_.automatic != AutoRule::floats && rule_.tolerance.limits_values()) ||
         rule_.automatic == AutoRule::coordinate || rule_.automatic == AutoRule::packed))
      return "values from 9e18 up differ, and a fingerprint cannot tell by how much";
    const std::string own = by_limits();
    return own.empty() ? by_default() : own;
  }

  // The greatest error in one value that would pass.
  double unseen() const {
    if (rule_.automatic == AutoRule::equal || rule_.a.dtype == DType::text) return 0;
    const double by_outlier = std::max(outlier_.threshold, 2 * single_limit());
    const double limit = limit_on_norm(rule_);
    if (a_.huge_hash != b_.huge_hash)
      return 2 * kMostUnderestimate * limit * a_.huge.norm * kHugeUnit;
    return std::min(by_outlier,
                    std::isinf(limit) ? limit : kMostUnderestimate * limit * numbers_.norm_sum);
  }

 private:
  double epsilon() const {
    return power_of_two(-mantissa_bits(rule_.a.step > 0 ? DType::f32 : rule_.config.tail_type));
  }
  double peak() const {
    return a_.norm_without_fill ? 4 * typical_size(numbers_) : peak_of(a_.ordinary);
  }

  // What one value may be off by, if it is as large as any.
  double single_limit() const {
    const Tolerance& limits = rule_.tolerance;
    switch (rule_.automatic) {
      case AutoRule::floats:
        return rule_.config.threshold.rtol * peak();
      case AutoRule::packed:
        return std::max(rule_.config.limits.atol, 32 * epsilon() * peak());
      case AutoRule::coordinate:
        return (rule_.config.tail_type == DType::f64 ? 4096 : 4) * epsilon() * peak();
      default:
        return limits.limits_values() && check_.resolved.envelope.empty() ? limits.atol.value_or(0)
                                                                          : HUGE_VAL;
    }
  }

  std::string by_limits() const {
    std::string reason =
        rel_diff_reason(numbers_.rel_diff, rule_.tolerance.norm_tol.value_or(HUGE_VAL));
    if (!reason.empty()) return "its estimated " + reason;
    const Interval& x = a_.ordinary.values;
    const Interval& y = b_.ordinary.values;
    // Each is a lower bound. The estimate of the mean may be half too high.
    const double error =
        std::max({outlier_.size, numbers_.rms_diff / 1.5, std::fabs(x.least - y.least),
                  std::fabs(x.greatest - y.greatest)});
    if (error <= single_limit()) return {};
    return fmt::format("some value differs by about {} or more, where {} is allowed",
                       number_text(error, 2), number_text(single_limit(), 2));
  }

  std::string by_default() const {
    if (rule_.automatic == AutoRule::packed) return as_packed();
    if (rule_.automatic == AutoRule::none) return {};
    if (a_.is_whole && b_.is_whole && numbers_.norm_diff > 0x1p-54 * a_.ordinary.norm)
      return "values differ, and whole numbers have no rounding noise";
    if (rule_.automatic == AutoRule::coordinate)
      return numbers_.rms_diff > single_limit() / 4 ? "it has moved by more than rounding" : "";
    const Interval& values = a_.ordinary.values;
    std::string reason = norm_reason(rule_, numbers_, values.greatest - values.least);
    if (!reason.empty()) return "by estimate, " + reason;
    const double factor = estimate_scaling(a_.ordinary, b_.ordinary);
    if (std::fabs(factor) >= std::ldexp(epsilon(), first_suspect_octave(rule_.config.tail_type)))
      return fmt::format("B is about A times (1 {} {})", factor < 0 ? '-' : '+',
                         number_text(std::fabs(factor), 2));
    const Profiles profiles = estimate_profiles(a_, b_, check_.match->a->shape);
    reason = level_reason(rule_, profiles, numbers_.count);
    return reason.empty() ? quiet_level_reason(rule_, profiles) : reason;
  }

  std::string as_packed() const {
    const double step = rule_.a.step;
    const double noise = epsilon() * typical_size(numbers_);
    const double range = a_.ordinary.values.greatest - a_.ordinary.values.least;
    if (numbers_.rms_diff <= 1e-4 * step) return {};
    if (rule_.b.step > std::max(2 * step, 2 * noise))
      return "B's packing is " + number_text(rule_.b.step / step) + " times as coarse as A's";
    if (std::rint(range / step) < kFewestSteps)
      return "A spans too few packing steps to excuse any as rounding";
    // Rounding both sides gives 0.41 steps, and the estimate may be half too high.
    const double allowed =
        0.62 * std::max(step, rule_.b.step) + std::min(8 * noise, range / kFewestSteps);
    if (numbers_.rms_diff > allowed)
      return "the RMS difference is about " + number_text(numbers_.rms_diff / step, 2) +
             " packing steps, too much for rounding";
    for (const Profile& profile : estimate_profiles(a_, b_, check_.match->a->shape)) {
      if (std::ranges::max(profile.bins, {}, &Maxima::diff).diff > 2 * allowed)
        return fmt::format("a level along axis {} differs by more than rounding", profile.axis);
    }
    return bias_reason(numbers_, step, "packing steps", 2 * noise);
  }

  const Check& check_;
  const Rule& rule_;
  const Sketch& a_;
  const Sketch& b_;
  const Statistics& numbers_;
  Outlier outlier_;
};

Extent extent_of(const Rule& rule, const SketchPart& part) {
  Extent extent = extent_of(rule, Summary());
  extent.values = part.values;
  extent.is_estimated = true;
  return extent;
}

Slices slices_of(const Check& check, const Sketch& a, const Sketch& b, const VariableResult& whole,
                 const std::string& by) {
  const Rule& rule = check.rule;
  const double limit = limit_on_norm(rule);
  Slices slices{by, {}, {}, {}, {}};
  const std::vector<SketchAxis> axes = sketch_axes(whole.shape);
  const std::size_t k = std::ranges::find(axes, check.axis, &SketchAxis::axis) - axes.begin();
  if (k == axes.size()) slices.all.push_back({whole.judgement.statistics, whole.extent});
  for (std::size_t i = 0; k < axes.size() && i < axes[k].levels; ++i)
    slices.all.push_back(
        {estimate(a.levels[k][i], b.levels[k][i], rule.a.dtype), extent_of(rule, a.levels[k][i])});
  for (Slice& slice : slices.all) slice.fails = !whole.judgement.passed() && slice.rel_diff > limit;
  // The levels' sketches span all steps, so the last, whose limits are widest, takes them.
  std::ranges::copy_if(whole.extent.profiles, std::back_inserter(slices.all.back().extent.profiles),
                       [&](const Profile& own) { return own.axis != check.axis; });
  find_firsts(slices);
  return slices;
}

// "; mostly at time 3", where one level is much further off than most.
std::string worst_level_text(const Profiles& profiles, const std::vector<std::string>& dimensions) {
  std::string text;
  for (const Profile& profile : profiles) {
    std::vector<double> errors;
    for (const Maxima& bin : profile.bins)
      errors.push_back(bin.diff > 0 ? bin.diff / bin.magnitude : 0);
    const auto worst =
        static_cast<std::uint64_t>(std::ranges::max_element(errors) - errors.begin());
    std::ranges::sort(errors);
    if (errors.back() <= 8 * errors[(errors.size() - 1) / 2]) continue;
    const bool is_named = !dimensions.empty() && !dimensions[profile.axis].empty();
    const std::uint64_t last = std::min((worst + 1) * profile.width, profile.end) - 1;
    text += fmt::format(
        "{}{} {}{}", text.empty() ? "; it is furthest off at " : " and ",
        is_named ? dimensions[profile.axis] : fmt::format("axis {}, index", profile.axis),
        worst * profile.width, profile.width > 1 ? fmt::format(" to {}", last) : "");
  }
  return text;
}

}  // namespace

void judge_sketches(VariableResult& result, const Check& check, const Sketch& a, const Sketch& b,
                    const std::string& by) {
  const PreciseArithmetic precise;
  const Rule& rule = check.rule;
  Statistics numbers = estimate(a, b, rule.a.dtype);
  numbers.count = element_count(result.shape);
  numbers.mismatched = a.mask_hash == b.mask_hash ? 0 : 1;
  const SketchJudge judge(check, a, b, numbers);
  const std::string reason = judge.reason();
  result.measured = true;
  result.unseen_error = judge.unseen();
  result.extent = extent_of(rule, a.ordinary);
  result.extent.profiles = estimate_profiles(a, b, result.shape);
  for (Profile& profile : result.extent.profiles) {
    for (Maxima& level : profile.bins) level.diff *= kGreatestOfMany;
  }
  result.judgement = passing(numbers, a.hash == b.hash && rule.a.dtype == rule.b.dtype);
  if (!reason.empty())
    fail(result.judgement, reason + worst_level_text(result.extent.profiles, result.dimensions));
  if (!reason.empty() && numbers.mismatched == 0 && rule.automatic != AutoRule::equal &&
      !is_strict(rule))
    result.judgement.would_pass.norm_tol = numbers.rel_diff;
  if (check.axis) result.slices = slices_of(check, a, b, result, by);
  check_envelope(check.resolved.envelope, result);
  // No place is known.
  result.judgement.evidence.reset();
}

}  // namespace repdiff
