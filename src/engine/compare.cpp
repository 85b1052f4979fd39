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

// Takes the pair's results off the end of `all`, and leaves one for each series. They are not
// copied where they are the only ones, since a file may hold a million variables.
std::vector<VariableResult> take_results(const Pair& pair, VariableResults& all,
                                         const std::string& by) {
  std::size_t first = all.variables.size();
  for (const Series& series : pair.series) first -= series.matches.size();
  std::vector<VariableResult> results;
  if (first == 0) {
    results.swap(all.variables);
  } else {
    const std::span own = std::span(all.variables).subspan(first);
    results.assign(std::move_iterator(own.begin()), std::move_iterator(own.end()));
    all.variables.resize(first);
  }
  for (std::size_t i = 0, next = 0; i < pair.series.size(); ++i) {
    const Series& series = pair.series[i];
    const std::span fields = std::span(results).subspan(next, series.matches.size());
    const auto unread = std::ranges::find(fields, false, &VariableResult::measured);
    VariableResult joined = unread != fields.end() ? std::move(*unread)
                            : series.labels.empty()
                                ? std::move(fields.front())
                                : judge_series(series, fields, all.totals[first + next], by);
    results[i] = std::move(joined);
    next += fields.size();
  }
  results.resize(pair.series.size());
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

  for (std::size_t i = compared.pairs.size(); variables && i-- > 0;) {
    const Pair& pair = compared.pairs[i];
    compared.results[i] = judge_file(pair, take_results(pair, *variables, settings.by), scope);
  }
  return compared;
}

}  // namespace repdiff
