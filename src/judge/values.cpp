#include "judge/values.h"

#include <algorithm>
#include <cmath>

#include "judge/conditions.h"
#include "judge/statistics.h"
#include "kernel/element.h"
#include "kernel/kernel.h"
#include "model/text.h"

namespace repdiff {
namespace {

std::optional<Place> place_of(const Rule& rule, const Argmax& argmax) {
  if (!argmax.found()) return std::nullopt;
  return Place{argmax.position, value_of(argmax.a, rule.a.dtype), value_of(argmax.b, rule.b.dtype)};
}

std::string inexact_reason(const Rule& rule) {
  if (rule.a.dtype == rule.b.dtype) return "the values are equal, but not their bits or masks";
  return "the values are equal, but A is " + std::string(name_of(rule.a.dtype)) + " and B is " +
         std::string(name_of(rule.b.dtype));
}

}  // namespace

Tolerance smallest_passing(const Tolerance& given, const Statistics& statistics) {
  Tolerance passing;
  if (given.norm_tol && statistics.rel_diff > *given.norm_tol)
    passing.norm_tol = statistics.rel_diff;
  if (passing.norm_tol && statistics.failing == 0) return passing;
  const double greatest = std::max(-statistics.min_diff, statistics.max_diff);
  if (std::isfinite(greatest)) passing.atol = greatest;
  // From 1 up, a relative limit would let a value vanish or change its sign.
  if (statistics.max_rel < 1) passing.rtol = statistics.max_rel;
  if (statistics.max_ulp > 0 && statistics.max_ulp < kMaxDistance)
    passing.ulps = statistics.max_ulp;
  return passing;
}

Judgement judge(const Rule& rule, const Summary& summary, const Profiles* profiles) {
  const PreciseArithmetic precise;
  Judgement judgement{.statistics = statistics_of(summary)};
  Statistics& statistics = judgement.statistics;

  const Finding automatic = check_auto(rule, summary, statistics, profiles);
  const Finding limited = check_limits(rule, summary, statistics);
  const bool by_auto =
      limited.reason.empty() || (!automatic.reason.empty() && automatic.failing >= limited.failing);
  Finding finding = by_auto ? automatic : limited;
  const std::uint64_t non_finite = rule.tolerance.fail_on_nan ? summary.non_finite : 0;
  statistics.failing = summary.mismatched + non_finite + finding.failing;
  statistics.excused = finding.excused;

  const bool identical = summary.same_bits && rule.a.dtype == rule.b.dtype;
  if (summary.mismatched > 0) {
    const bool wide = rule.a.dtype == DType::f128 || rule.b.dtype == DType::f128;
    finding = {.reason = std::string(wide ? "a value beyond f64's range, " : "") +
                         "NaN, infinity or a mask on one side only, at " +
                         count_text(summary.mismatched, "position"),
               .evidence = kFirstMismatch,
               .worst = kFirstMismatch};
  } else if (non_finite > 0) {
    finding = {.reason = "NaN or infinity at " + count_text(non_finite, "position"),
               .evidence = kFirstNonFinite,
               .worst = kFirstNonFinite};
  } else if (finding.reason.empty()) {
    if (rule.tolerance.exact && !identical) finding.reason = inexact_reason(rule);
  } else if (!automatic.reason.empty() && is_strict(rule)) {
    if (!rule.tolerance.exact)
      finding.reason += "; only a policy rule that names it can loosen that";
  } else {
    judgement.would_pass = smallest_passing(rule.tolerance, statistics);
    if (counts_steps_of_b(rule)) judgement.would_pass.ulps.reset();
  }

  statistics.worst = place_of(rule, summary.argmaxes[finding.worst]);
  if (finding.reason.empty()) {
    judgement.verdict = identical ? Verdict::identical : Verdict::close;
  } else {
    judgement.verdict = Verdict::different;
    judgement.reason = std::move(finding.reason);
    if (statistics.failing + statistics.differing > 0) {
      judgement.evidence = place_of(rule, summary.argmaxes[finding.evidence]);
    }
  }
  return judgement;
}

}  // namespace repdiff
