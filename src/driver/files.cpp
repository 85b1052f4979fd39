#include "driver/files.h"

#include <algorithm>

#include "calibrate/lines.h"
#include "calibrate/timings.h"
#include "driver/advice.h"
#include "driver/identical.h"
#include "engine/compare.h"
#include "engine/hints.h"
#include "engine/map.h"
#include "execute/communicator.h"
#include "judge/file.h"

namespace repdiff {
namespace {

// Shares `maps` out among the runs. The first get one more, if they do not come out even.
void map_runs(std::span<const Pair> pairs, std::span<FileResult* const> results, std::size_t maps,
              const Scope& scope) {
  const auto has_variables = [](const FileResult* file) { return !file->variables.empty(); };
  std::size_t runs_left = std::ranges::count_if(results, has_variables);
  for (std::size_t i = 0; i < pairs.size() && runs_left > 0; ++i) {
    if (!has_variables(results[i])) continue;
    const std::size_t share = (maps + runs_left - 1) / runs_left;
    maps -= share;
    --runs_left;
    try {
      add_maps(pairs[i], results[i]->variables, share, scope);
    } catch (const std::exception& error) {
      set_error(*results[i], error.what());
    }
  }
}

// What only the open files can tell of their timings, dates and hosts.
void find_non_results(const Pair& pair, FileResult& result, const Settings& settings) {
  mark_timings(pair, result);
  const auto has_other_words = [](const VariableResult& variable) {
    return variable.dtype == DType::text && !variable.judgement.passed();
  };
  if (settings.is_calibrating && pair.a->open_lines && pair.b->open_lines &&
      std::ranges::any_of(result.variables, has_other_words))
    result.varying_lines = varying_lines(*pair.a, *pair.b);
}

void compare_readable(const OpenFiles& files, std::vector<FileResult>& results, const Scope& scope,
                      Communicator* communicator) {
  const std::vector<std::size_t> runs = files.readable();
  if (runs.empty()) return;
  Compared compared = compare(files.datasets(), scope, communicator);
  const std::vector<std::size_t> same_as = find_identical(compared, scope, communicator);
  std::vector<FileResult*> own;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    FileResult& result = results[runs[i]] = std::move(compared.results[i]);
    result.same_as = same_as[i] == 0 ? 0 : runs[same_as[i] - 1] + 1;
    if (scope.settings.wants_extents) find_non_results(compared.pairs[i], result, scope.settings);
    add_diagnoses(compared.pairs[i], result, scope);
    if (std::string hint = alignment_hint(compared.pairs[i], result, scope); !hint.empty())
      result.notes.insert(result.notes.begin(), std::move(hint));
    own.push_back(&result);
    if (scope.settings.sink && result.verdict != Verdict::error)
      scope.settings.sink(compared.pairs[i], result, scope.settings.resources);
  }
  // In directories, only the worst files get maps, and those are known only at the end.
  if (scope.settings.wants_maps && !scope.in_directory) map_runs(compared.pairs, own, kMaps, scope);
}

}  // namespace

std::vector<FileResult> compare_files(const FileSet& names, const Scope& scope,
                                      Communicator* communicator) {
  std::vector<FileResult> results(names.others.size());
  for (std::size_t i = 0; i < results.size(); ++i) results[i].same_as = i + 1;
  try {
    OpenFiles files(names, scope, communicator);
    compare_readable(files, results, scope, communicator);
    files.close();
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (std::string failure = files.failure(i); !failure.empty())
        set_error(results[i], std::move(failure));
    }
  } catch (const std::exception& error) {
    for (FileResult& result : results) set_error(result, error.what());
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i].a = names.a;
    results[i].b = names.others[i];
    results[i].run = i;
  }
  return results;
}

void map_files(const FileSet& names, const Scope& scope, std::span<FileResult* const> results,
               std::size_t maps) {
  OpenFiles files(names, scope, nullptr);
  std::vector<FileResult*> readable;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (const std::string failure = files.failure(i); failure.empty()) {
      readable.push_back(results[i]);
    } else if (!results[i]->variables.empty()) {
      set_error(*results[i], failure);
    }
  }
  map_runs(adapt(files.datasets(), scope), readable, maps, scope);
  files.close();
}

}  // namespace repdiff
