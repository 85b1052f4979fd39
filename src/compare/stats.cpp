#include "compare/stats.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "compare/scope/scope.h"
#include "compare/tiles/measure.h"
#include "formats/input.h"
#include "rule/rule.h"

namespace repdiff {
namespace {

// A variable against itself has its own range, and twice its norm for the norm of the sum.
VariableStats stats_of(const Operand& operand, const Resources& resources) {
  const Variable& variable = operand.variable;
  if (!variable.error.empty()) throw Error(operand.file_name + ": " + variable.error);
  const Quantity quantity{variable.dtype, variable.step};
  Gauge gauge = choose_rule({.exact = true}, quantity, quantity).gauge;
  gauge.tracks_range = true;
  const Summary summary =
      measure({&operand, 1}, std::array{Probe{0, 0, gauge}}, resources, nullptr).front().summary;
  const Scaled doubled = summary.sums[kSquaredSums].root();
  return {.name = variable.name,
          .error = {},
          .dtype = variable.dtype,
          .step = variable.step,
          .shape = variable.shape,
          .valid = summary.compared,
          .min = summary.least_a + 0.0,
          .max = summary.greatest_a + 0.0,
          .norm = Scaled{doubled.value, doubled.exponent - 1}.to_double()};
}

}  // namespace

std::vector<VariableStats> file_stats(const std::string& name, const Settings& settings) {
  const Input input = naming_file(name, [&] { return Input(name, settings.reading); });
  if (input.is_untyped()) throw unknown_format(input);
  Usage usage(settings);
  usage.note_variables(input.contents());
  usage.check_only();
  std::vector<const Variable*> chosen;
  for (const Variable& variable : input.contents().variables) {
    if (!settings.selection.includes(variable)) continue;
    chosen.push_back(&variable);
    Progress* progress = settings.resources.progress;
    if (progress != nullptr && variable.error.empty())
      progress->elements.total += element_count(variable.shape);
  }
  if (chosen.empty() && !input.contents().variables.empty())
    throw Error(name + ": no variable is selected");
  if (!input.contents().keep_order) std::ranges::stable_sort(chosen, natural_less, &Variable::name);

  std::vector<VariableStats> all(chosen.size());
  tbb::parallel_for(std::size_t{0}, chosen.size(), [&](std::size_t i) {
    try {
      all[i] = stats_of({name, *chosen[i]}, settings.resources);
    } catch (const std::exception& error) {
      all[i].name = chosen[i]->name;
      all[i].error = error.what();
    }
  });
  naming_file(name, [&] { input.check_unchanged(); });
  return all;
}

}  // namespace repdiff
