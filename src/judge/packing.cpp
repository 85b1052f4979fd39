#include "judge/packing.h"

#include <fmt/format.h>

#include <cmath>

#include "judge/evidence.h"
#include "judge/grid.h"
#include "judge/outliers.h"
#include "judge/second_look.h"
#include "judge/values.h"
#include "judge/verdict.h"

namespace repdiff {
namespace {

Variable lowered_by(double offset, Variable variable) {
  Encoding& encoding = variable.encoding;
  if (!encoding.packed) encoding.packing = {};
  encoding.packed = true;
  encoding.packing.offset -= offset / encoding.packing.factor;
  return variable;
}

void check_without_offset(Judgement& judgement, const Check& check, const Remeasure& remeasure) {
  const Encoding& stored = check.match->a->encoding;
  if (!stored.packed || !is_float(stored.type) || stored.packing.offset == 0 ||
      check.rule.b.dtype == DType::f128)
    return;
  const double offset = stored.packing.offset * stored.packing.factor;
  const Variable a = lowered_by(offset, *check.match->a);
  const Variable b = lowered_by(offset, *check.match->b);
  Match match = *check.match;
  match.a = &a;
  match.b = &b;
  Check lowered = check;
  lowered.match = &match;
  const Summary summary = remeasure(lowered.a(), lowered.b(), check.rule, std::nullopt).summary;
  Judgement again = judge_arrays(check.rule, lowered.a(), lowered.b(), summary, remeasure);
  allow_outliers(again, lowered, summary, remeasure);
  if (again.passed()) return;
  Statistics& numbers = judgement.statistics;
  if (again.evidence) numbers.worst = place_at(check.a(), check.b(), again.evidence->position);
  numbers.failing = again.statistics.failing;
  numbers.excused = again.statistics.excused;
  fail(judgement, "without A's add_offset, " + again.reason, numbers.worst);
  judgement.would_pass.atol = smallest_passing(check.rule.tolerance, numbers).atol;
}

void check_planes_for_bias(Judgement& judgement, const Check& check, const Summary& summary,
                           const Remeasure& remeasure) {
  const Variable& a = *check.match->a;
  const Statistics& whole = judgement.statistics;
  // A level of one value, such as zero, may be off by half a step throughout.
  const double allowed = a.step / 2 + bias_of_noise(summary);
  for (std::size_t axis = 0; axis + 2 < a.shape.size(); ++axis) {
    // Such a slice leaves its mark on the whole mean, and chance hardly hides half of that.
    const auto length = static_cast<double>(a.shape[axis]);
    if (length == 1 || std::fabs(whole.mean_diff) * length < allowed / 2) continue;
    const Measured measured = remeasure(check.a(), check.b(), check.rule, axis);
    for (std::size_t i = 0; i < measured.slices.size(); ++i) {
      const std::string bias = bias_reason(measured.slices[i], a.step, "packing steps", allowed);
      if (bias.empty()) continue;
      const bool is_named = !a.dimensions.empty() && !a.dimensions[axis].empty();
      const std::uint64_t start = check.match->start.empty() ? 0 : check.match->start[axis];
      fail(judgement,
           fmt::format("at {} {}, {}",
                       is_named ? a.dimensions[axis] : fmt::format("axis {}, index", axis),
                       start + i, bias),
           measured.slices[i].worst);
      judgement.would_pass.atol = smallest_passing(check.rule.tolerance, whole).atol;
      return;
    }
  }
}

}  // namespace

void check_packing(Judgement& judgement, const Check& check, const Summary& summary,
                   const Remeasure& remeasure) {
  if (!judgement.passed() || judgement.statistics.differing == 0) return;
  if (check.rule.automatic == AutoRule::floats) check_without_offset(judgement, check, remeasure);
  // Outliers that were allowed would count as a bias.
  if (check.rule.automatic == AutoRule::packed && judgement.statistics.failing == 0)
    check_planes_for_bias(judgement, check, summary, remeasure);
}

}  // namespace repdiff
