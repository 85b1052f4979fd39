#include "compare/variables.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <mutex>

#include "compare/measure.h"
#include "compare/metadata.h"
#include "model/text.h"
#include "rule/judge.h"

namespace repdiff {
namespace {

Judgement failure(Verdict verdict, std::string reason) {
  return {.verdict = verdict, .reason = std::move(reason)};
}

Value text_at(const Operand& operand, std::uint64_t position) {
  const Shape& shape = operand.variable.shape;
  Reader reader(operand);
  reader.load({unravel(position, shape), Shape(shape.size(), 1)});
  return {.dtype = DType::text,
          .exact = std::string(*static_cast<const std::string_view*>(reader.next(1)))};
}

Judgement judge_texts(const Operand& a, const Operand& b, const Summary& summary) {
  Judgement judgement;
  Statistics& statistics = judgement.statistics;
  statistics.count = statistics.compared = summary.count;
  statistics.differing = statistics.failing = summary.differing;
  if (summary.differing == 0) return judgement;
  const std::uint64_t first = summary.spots[kGreatestDiff].position;
  judgement.verdict = Verdict::different;
  judgement.reason = "the text differs at " + count_text(summary.differing, "position");
  judgement.evidence = statistics.worst = Place{first, text_at(a, first), text_at(b, first)};
  return judgement;
}

// What one pair of variables is compared with, besides each other.
struct Job {
  const Ruling& ruling;
  const Settings& settings;
  const std::string& by;
  Summary* summary;
};

void judge_values(VariableResult& result, const Operand& a, const Operand& b, const Job& job) {
  const Tolerance& tolerance = job.ruling.terms.tolerance;
  std::optional<std::size_t> axis = axis_named(job.by, a.variable);
  if (!axis && a.variable.dimensions.empty()) axis = axis_named(job.by, b.variable);
  if (!tolerance.fail_on_nan && !axis && job.summary == nullptr && stored_alike(a, b)) {
    if (Progress* progress = job.settings.resources.progress)
      progress->elements.done += element_count(result.shape);
    return;
  }
  const auto quantity = [&](const Variable& v) {
    return Quantity{v.dtype, v.step,
                    job.ruling.names_it && v.role == Role::coordinate ? Role::data : v.role};
  };
  const Rule rule = choose_rule(tolerance, quantity(a.variable), quantity(b.variable));
  std::optional<SliceCollector> slices;
  if (axis) slices.emplace(rule, result.shape, *axis);
  Summary summary = measure(a, b, rule.gauge, job.settings.resources, slices ? &*slices : nullptr);
  result.judgement =
      a.variable.dtype == DType::text ? judge_texts(a, b, summary) : judge(rule, summary);
  result.measured = true;
  if (slices) result.slices = slices->finish(job.by, !result.judgement.passed());
  if (job.summary != nullptr) *job.summary = std::move(summary);
}

void judge_pair(VariableResult& result, const Operand& a, const Operand& b, bool has_metadata,
                const Job& job) {
  std::string difference = structure_difference(a.variable, b.variable);
  if (difference.empty()) {
    judge_values(result, a, b, job);
    if (has_metadata)
      difference = meaning_difference(a.variable, b.variable, job.settings.selection);
  }
  if (difference.empty()) return;
  Judgement& judgement = result.judgement;
  if (!judgement.reason.empty()) difference += "; and " + judgement.reason;
  judgement.verdict = Verdict::different;
  judgement.reason = std::move(difference);
  judgement.would_pass = {};
}

}  // namespace

VariableResult compare_variables(const Inputs& inputs, const Match& match, const Ruling& ruling,
                                 const std::string& by, Summary* summary) {
  const auto& [a, b, settings] = inputs;
  const Variable& described = match.a != nullptr ? *match.a : *match.b;
  VariableResult result;
  result.name = match.named->name;
  result.policy_rule = ruling.label;
  if (described.error.empty()) {
    result.dtype = described.dtype;
    result.step = described.step;
    result.shape = described.shape;
    result.dimensions = match.named->dimensions;
  }
  for (const auto& [input, variable] : {std::pair(&a, match.a), std::pair(&b, match.b)}) {
    if (variable == nullptr) continue;
    const std::string& cause = variable->error.empty() ? variable->unreachable : variable->error;
    if (cause.empty()) continue;
    result.judgement = failure(Verdict::error, input->file().name() + ": " + cause);
    return result;
  }
  if (match.a == nullptr || match.b == nullptr) {
    result.presence = match.a != nullptr ? Presence::only_in_a : Presence::only_in_b;
    result.judgement =
        failure(Verdict::different, match.a != nullptr ? "missing from B" : "only in B");
    return result;
  }
  try {
    judge_pair(result, {a.file().name(), *match.a}, {b.file().name(), *match.b},
               !a.contents().bare && !b.contents().bare, {ruling, settings, by, summary});
  } catch (const std::exception& error) {
    result.judgement = failure(Verdict::error, error.what());
    result.measured = false;
  }
  return result;
}

VariableResult compare_series(const Inputs& inputs, const Series& series, const Scope& scope) {
  const std::string& by = scope.settings.by;
  const std::vector<Match>& matches = series.matches;
  if (series.labels.empty())
    return compare_variables(inputs, matches.front(), scope.ruling_for(*matches.front().named), by);

  std::vector<VariableResult> fields(matches.size());
  std::mutex mutex;
  Summary total;
  tbb::parallel_for(std::size_t{0}, matches.size(), [&](std::size_t i) {
    Summary own;
    fields[i] =
        compare_variables(inputs, matches[i], scope.ruling_for(*matches[i].named), "", &own);
    const std::lock_guard lock(mutex);
    total.merge(own);
  });
  const auto unread = std::ranges::find(fields, false, &VariableResult::measured);
  return unread != fields.end() ? *unread : join_series(series, fields, total, by);
}

}  // namespace repdiff
