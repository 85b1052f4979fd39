#include "driver/stats.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <filesystem>

#include "adapt/adapters.h"
#include "driver/archives.h"
#include "driver/listing.h"
#include "driver/paths.h"
#include "execute/measure.h"
#include "formats/input.h"
#include "model/sketch.h"
#include "options/scope.h"
#include "plan/rule.h"

namespace repdiff {
namespace {

// A variable against itself has its own range, and twice its norm for the norm of the sum.
VariableStats stats_of(const Operand& operand, const Resources& resources) {
  const Variable& variable = operand.variable;
  if (!variable.error.empty()) throw Error(operand.label + ": " + variable.error);
  if (variable.sketch && variable.sketch->huge.count == 0) {
    const SketchPart& all = variable.sketch->ordinary;
    return {.name = variable.name,
            .error = {},
            .dtype = variable.dtype,
            .step = variable.step,
            .shape = variable.shape,
            .valid = all.count,
            .min = all.values.least,
            .max = all.values.greatest,
            .norm = all.norm};
  }
  const Quantity quantity{variable.dtype, variable.step};
  KernelConfig config = numbers_only(quantity, quantity);
  config.tracks_range = true;
  const Summary summary =
      measure({&operand, 1}, std::array{Probe{0, 0, config}}, resources).front().summary;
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

std::vector<VariableStats> file_stats(const Scope& scope) {
  const Settings& settings = scope.settings;
  const std::string& name = scope.file;
  const Input input =
      naming_file(name, [&] { return Input(name, settings.reading, scope.in_directory); });
  DatasetPtr dataset = input.dataset();
  if (dataset->is_untyped() && !scope.in_directory) throw unknown_format(*dataset);
  if (dataset->is_untyped())
    replace(dataset, [](Dataset& own) { own.variables.front().name = "bytes"; });
  scope.usage.note_variables(dataset->variables);
  std::vector<const Variable*> chosen;
  for (const Variable& variable : dataset->variables) {
    if (!settings.selection.includes(variable)) continue;
    chosen.push_back(&variable);
    Progress* progress = settings.resources.progress;
    if (progress != nullptr && variable.error.empty())
      progress->elements.total += element_count(variable.shape);
  }
  if (!dataset->keep_order) std::ranges::stable_sort(chosen, natural_less, &Variable::name);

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

void add_file_stats(const Scope& scope, std::string error, std::vector<VariableStats>& all) {
  try {
    for (VariableStats& variable : error.empty() ? file_stats(scope) : std::vector<VariableStats>())
      all.emplace_back(std::move(variable)).file = scope.file;
  } catch (const Error& thrown) {
    error = thrown.what();
  }
  if (!error.empty()) all.push_back({.file = scope.file, .name = {}, .error = error, .shape = {}});
}

}  // namespace

std::vector<VariableStats> path_stats(const std::vector<std::string>& paths,
                                      const Settings& settings) {
  OptionUsage usage(settings);
  std::vector<VariableStats> all;
  for (const std::string& path : paths) {
    std::optional<OpenArchives> archives;
    try {
      archives.emplace(std::vector{path}, settings);
    } catch (const Error& error) {
      add_file_stats({settings, usage, path}, error.what(), all);
      continue;
    }
    if (is_directory(path)) {
      const Tree tree = walk_tree(path, settings.file_selection.exclude, {});
      for (const ListedFile& file : list_files(tree, tree, settings.file_selection.only, {}))
        add_file_stats({settings, usage, std::filesystem::path(path) / file.name, true}, file.error,
                       all);
    } else if (paths.size() > 1) {
      add_file_stats({settings, usage, path}, {}, all);
    } else {
      all = file_stats({settings, usage, path});
    }
    for (VariableStats& variable : all) variable.error = with_archive_paths(variable.error);
  }
  // What a pattern was meant for may lie in a file that could not be listed.
  if (std::ranges::none_of(all, &std::string::empty, &VariableStats::name)) {
    usage.check_only();
    usage.check_reading();
  }
  if (all.empty() && (!settings.selection.exclude.empty() || are_directories({paths.front()})))
    throw Error(paths.front() + ": it holds no variable that is selected");
  return all;
}

}  // namespace repdiff
