#include "judge/variable.h"

#include <algorithm>

#include "dataset/metadata.h"
#include "judge/assumed_type.h"
#include "judge/envelope.h"
#include "judge/evidence.h"
#include "judge/outliers.h"
#include "judge/packing.h"
#include "judge/second_look.h"
#include "judge/sketches.h"
#include "judge/slices.h"
#include "judge/spacing.h"
#include "judge/statistics.h"
#include "judge/text/numerals.h"
#include "judge/values.h"
#include "judge/verdict.h"

namespace repdiff {
namespace {

VariableResult described(const Check& check) {
  const Match& match = *check.match;
  VariableResult result;
  result.name = match.named->name;
  result.policy_rule = check.resolved.label;
  result.is_ordered = match.is_ordered;
  result.broadcast = match.is_broadcast;
  const Variable& variable = match.a != nullptr ? *match.a : *match.b;
  if (!variable.error.empty()) return result;
  result.dtype = variable.dtype;
  result.step = variable.step;
  if (match.is_paired() && match.b->error.empty()) {
    result.dtype_b = match.b->dtype;
    result.step_b = match.b->step;
  }
  result.shape = variable.shape;
  result.start = match.start;
  result.dimensions = (match.is_broadcast ? match.b : match.named)->dimensions;
  return result;
}

Judgement judge_texts(const Operand& a, const Operand& b, const Summary& summary) {
  Statistics numbers;
  numbers.count = numbers.compared = summary.count;
  if (summary.differing == 0) return passing(std::move(numbers), true);
  numbers.differing = numbers.failing = summary.differing;
  numbers.worst = place_at(a, b, summary.argmaxes[kGreatestDiff].position);
  return {Verdict::different, numbers,
          "the text differs at " + count_text(summary.differing, "position"), numbers.worst};
}

void judge_values(VariableResult& result, const Check& check, Measured& measured,
                  const Settings& settings, const Remeasure& remeasure) {
  const Operand a = check.a();
  const Operand b = check.b();
  Judgement& judgement = result.judgement;
  if (a.variable.dtype == DType::text) {
    judgement = judge_texts(a, b, measured.summary);
  } else if (!check.resolved.label.empty() && check.rule.tolerance.limits_values()) {
    // Such a rule may have been learnt, with any fill value in its norm.
    judgement = judge(check.rule, measured.summary);
  } else {
    judgement = judge_arrays(check.rule, a, b, measured.summary, remeasure);
  }
  allow_outliers(judgement, check, measured.summary, remeasure);
  check_packing(judgement, check, measured.summary, remeasure);
  check_assumed_type(judgement, a, b, measured.summary);
  if (check.axis) {
    find_firsts(result.slices.emplace(Slices{settings.by, std::move(measured.slices), {}, {}, {}}));
    if (!result.start.empty()) result.slices->start = result.start[*check.axis];
    if (judgement.passed()) result.slices->first_failing.reset();
  }
  result.measured = true;
  judge_numerals(result, check, remeasure);
  result.extent = extent_of(check.rule, measured.summary);
  attach_profiles(result, std::move(measured.profiles), check.resolved.envelope);
  if (check.rule.automatic == AutoRule::coordinate) check_spacing(result, a, b);
  if (result.slices && judgement.passed()) result.slices->first_failing.reset();
  if (measured.first_difference)
    result.first_difference = std::make_shared<Place>(place_at(a, b, *measured.first_difference));
  check_envelope(check.resolved.envelope, result);
  if (judgement.evidence && !result.bound_checks.empty())
    result.location = location_of(a.variable, b.variable, judgement.evidence->position);
}

// Throws Error.
void judge_contents(VariableResult& result, const Check& check, const Measurement& measurement,
                    const Settings& settings, const Remeasure& remeasure) {
  const Match& match = *check.match;
  if (!check.error.empty()) throw Error(check.error);
  if (!match.is_paired()) {
    result.presence = match.a != nullptr ? Presence::only_in_a : Presence::only_in_b;
    fail(result.judgement, match.a != nullptr ? "missing from B" : "only in B");
  } else if (!check.mismatch.empty()) {
    fail(result.judgement, check.mismatch + match.hint);
    explain_textual_mismatch(result, check.a(), check.b());
  } else if (measurement.has_equal_bytes) {
    result.judgement = passing({}, true);
  } else if (measurement.sketch_a) {
    judge_sketches(result, check, *measurement.sketch_a, *measurement.sketch_b, settings.by);
  } else if (measurement.values == nullptr) {
    throw Error(measurement.error);
  } else {
    judge_values(result, check, *measurement.values, settings, remeasure);
    if (measurement.a_to_truth != nullptr)
      result.truth = weigh_against_truth(*measurement.a_to_truth, *measurement.b_to_truth);
  }
}

void check_attributes(Judgement& judgement, const Variable& a, const Variable& b,
                      const Selection& selection) {
  std::vector<Property> found = attribute_differences(a, b);
  // By name only, so that '*@*' lets no other unit or grid through.
  std::erase_if(found, [&](const Property& each) {
    return any_names(selection.exclude, a.name + "@" + each.name);
  });
  if (found.empty()) return;
  std::vector<std::string> names;
  for (const Property& each : found) {
    // The others, such as "scanning mode", are no attributes, and none is harmless.
    if (each.name.find(' ') == std::string::npos) names.push_back(a.name + "@" + each.name);
  }
  std::string reason = found.front().text;
  if (found.size() > 1) reason += " (and " + count_text(found.size() - 1, "more difference") + ")";
  if (names.size() == found.size()) reason += exclusion_hint(names);
  if (!judgement.passed()) reason += "; and " + judgement.reason;
  fail(judgement, std::move(reason), judgement.evidence);
}

}  // namespace

VariableResult judge_variable(const Check& check, const Measurement& measurement,
                              const Settings& settings, const Remeasure& remeasure) {
  VariableResult result = described(check);
  Judgement& judgement = result.judgement;
  try {
    judge_contents(result, check, measurement, settings, remeasure);
  } catch (const std::exception& error) {
    judgement = cannot_compare(error.what());
    result.measured = false;
    return result;
  }
  const Match& match = *check.match;
  if (judgement.verdict == Verdict::different && match.named->is_attribute &&
      !match.named->open_text) {
    judgement.reason += exclusion_hint({result.name});
    result.exclusion = exclusion_options({result.name});
  }
  const bool has_attributes = !check.pair->a->is_unnamed && !check.pair->b->is_unnamed;
  if (has_attributes && check.is_measurable())
    check_attributes(judgement, *match.a, *match.b, settings.selection);
  return result;
}

}  // namespace repdiff
