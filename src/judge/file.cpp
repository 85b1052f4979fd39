#include "judge/file.h"

#include <fmt/format.h>

#include <algorithm>

#include "judge/text/line_spacing.h"
#include "judge/unmatched.h"

namespace repdiff {
namespace {

Verdict verdict_of(const VariableResult& variable) { return variable.judgement.verdict; }

void judge_bytes(FileResult& result, const Dataset& untyped, const Scope& scope) {
  const Judgement bytes = result.variables.front().judgement;
  if (bytes.verdict == Verdict::error) throw Error(bytes.reason);
  if (scope.settings.criteria.tolerance.fail_on_nan)
    result.notes.emplace_back("not checked for NaN, since its type is not known");
  result.verdict = bytes.verdict;
  if (bytes.passed()) return;
  if (!scope.in_directory)
    throw Error(fmt::format("{}: its bytes differ from the other file's, and {}", untyped.label,
                            untyped.why_untyped));
  result.variables.clear();
  result.reason =
      fmt::format("its bytes differ, and {}; --exclude-files leaves it out", untyped.why_untyped);
}

void judge_variables(FileResult& result, const Pair& pair, const Scope& scope) {
  std::vector<VariableResult>& variables = result.variables;
  if (std::ranges::all_of(variables, &Judgement::passed, &VariableResult::judgement)) {
    if (auto spacing = check_line_spacing(pair, scope)) variables.push_back(std::move(*spacing));
  }
  const VariableResult& worst = *std::ranges::max_element(variables, {}, verdict_of);
  result.verdict = verdict_of(worst);
  if (worst.judgement.passed()) return;
  std::string explanation =
      result.verdict == Verdict::different ? explain_unmatched(pair.matches) : "";
  result.explains_unmatched = !explanation.empty();
  if (result.explains_unmatched) {
    result.reason = std::move(explanation);
    return;
  }
  result.reason = worst.name + (worst.location.empty() ? "" : ", " + worst.location) + ": " +
                  worst.judgement.reason;
  const auto alike = std::ranges::count(variables, result.verdict, verdict_of);
  if (alike > 1)
    result.reason += fmt::format(" ({} of {})", worst.is_ordered ? "the first" : "one",
                                 count_text(alike, "variable"));
}

}  // namespace

FileResult judge_file(const Pair& pair, std::vector<VariableResult> variables, const Scope& scope) {
  FileResult result;
  result.is_unnamed = pair.a->is_unnamed && pair.b->is_unnamed && !pair.untyped;
  result.is_text = pair.a->is_textual();
  result.notes = pair.notes;
  result.left_out = pair.left_out;
  result.variables = std::move(variables);
  try {
    if (!pair.error.empty()) throw Error(pair.error);
    if (pair.is_left_out) {
      result.verdict = Verdict::identical;
    } else if (pair.untyped) {
      judge_bytes(result, *pair.untyped, scope);
    } else {
      judge_variables(result, pair, scope);
    }
  } catch (const std::exception& error) {
    set_error(result, error.what());
  }
  return result;
}

void judge_absence(FileResult& result) {
  result.verdict = Verdict::different;
  result.reason = result.presence == Presence::only_in_a ? "missing from B" : "only in B";
}

void set_error(FileResult& result, std::string reason) {
  result.verdict = Verdict::error;
  result.reason = std::move(reason);
  result.explains_unmatched = false;
  result.variables.clear();
}

}  // namespace repdiff
