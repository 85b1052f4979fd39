#include "engine/compare.h"

#include <algorithm>
#include <array>

#include "execute/execute.h"
#include "execute/measure.h"
#include "execute/profiles.h"
#include "judge/file.h"
#include "judge/slices.h"
#include "judge/variable.h"
#include "plan/plan.h"

namespace repdiff {
namespace {

void announce(std::span<const Pair> pairs, Progress& progress) {
  for (const Pair& pair : pairs) {
    for (const Match& match : pair.matches) {
      if (match.is_readable()) progress.elements.total += element_count(match.b->shape);
    }
  }
}

// Takes one for each series of the pair, from number `next` on.
std::vector<VariableResult> take_results(const Pair& pair, VariableResults& all, std::size_t& next,
                                         const std::string& by) {
  std::vector<VariableResult> results;
  results.reserve(pair.series.size());
  std::vector<VariableResult> fields;
  for (const Series& series : pair.series) {
    const std::size_t first = next;
    fields.clear();
    while (fields.size() < series.matches.size())
      fields.push_back(std::move(all.variables[next++].value()));
    const auto unread = std::ranges::find(fields, false, &VariableResult::measured);
    if (unread != fields.end()) {
      results.push_back(std::move(*unread));
    } else {
      results.push_back(series.labels.empty()
                            ? std::move(fields.front())
                            : judge_series(series, fields, all.totals[first], by));
    }
  }
  return results;
}

}  // namespace

Compared compare(const Inputs& inputs, const Scope& scope, Communicator* communicator) {
  const Settings& settings = scope.settings;
  Compared compared{adapt(inputs, scope), std::vector<FileResult>(inputs.runs.size())};
  if (settings.resources.progress != nullptr)
    announce(compared.pairs, *settings.resources.progress);

  const auto summary_of = [&](const Operand& a, const Operand& b, const Rule& rule,
                              std::optional<std::size_t> axis) {
    const Probe probe{0, 1, rule.config, std::bind_front(judge_slice, rule)};
    return std::move(measure(std::array{a, b}, {&probe, 1}, settings.resources, axis).front());
  };
  const Remeasure remeasure{summary_of, [&](const Operand& a, const Operand& b) {
                              return measure_profiles(a, b, settings.resources);
                            }};
  const Judges judges{[&](const Check& check, const Measurement& measurement) {
                        return judge_variable(check, measurement, settings, remeasure);
                      },
                      judge_slice};
  std::optional<VariableResults> variables =
      execute(Plan(compared.pairs, scope), judges, settings.resources, communicator);

  for (std::size_t i = 0, next = 0; variables && i < compared.pairs.size(); ++i) {
    const Pair& pair = compared.pairs[i];
    compared.results[i] =
        judge_file(pair, take_results(pair, *variables, next, settings.by), scope);
  }
  return compared;
}

}  // namespace repdiff
