#include "compare/variables.h"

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

void judge_values(VariableResult& result, const Operand& a, const Operand& b,
                  const Settings& settings) {
  if (!settings.tolerance.fail_on_nan && stored_alike(a, b)) {
    if (Progress* progress = settings.resources.progress)
      progress->done += element_count(result.shape);
    return;
  }
  const auto quantity = [](const Variable& v) { return Quantity{v.dtype, v.step, v.role}; };
  const Rule rule = choose_rule(settings.tolerance, quantity(a.variable), quantity(b.variable));
  const Summary summary = measure(a, b, rule.gauge, settings.resources);
  result.judgement =
      a.variable.dtype == DType::text ? judge_texts(a, b, summary) : judge(rule, summary);
  result.measured = true;
}

void judge_pair(VariableResult& result, const Operand& a, const Operand& b, bool has_metadata,
                const Settings& settings) {
  std::string difference = structure_difference(a.variable, b.variable);
  if (difference.empty()) {
    judge_values(result, a, b, settings);
    if (has_metadata) difference = meaning_difference(a.variable, b.variable);
  }
  if (difference.empty()) return;
  Judgement& judgement = result.judgement;
  if (!judgement.reason.empty()) difference += "; and " + judgement.reason;
  judgement.verdict = Verdict::different;
  judgement.reason = std::move(difference);
  judgement.would_pass = {};
}

}  // namespace

VariableResult compare_variables(const Input& a, const Input& b, const Match& match,
                                 const Settings& settings) {
  const Variable& described = match.a != nullptr ? *match.a : *match.b;
  VariableResult result;
  result.name = match.named->name;
  if (described.error.empty()) {
    result.dtype = described.dtype;
    result.step = described.step;
    result.shape = described.shape;
    result.dimensions = match.named->dimensions;
  }
  for (const auto& [input, variable] : {std::pair(&a, match.a), std::pair(&b, match.b)}) {
    if (variable == nullptr || variable->error.empty()) continue;
    result.judgement = failure(Verdict::error, input->file().name() + ": " + variable->error);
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
               !a.contents().bare && !b.contents().bare, settings);
  } catch (const std::exception& error) {
    result.judgement = failure(Verdict::error, error.what());
    result.measured = false;
  }
  return result;
}

}  // namespace repdiff
