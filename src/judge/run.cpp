#include "judge/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "judge/envelope.h"

namespace repdiff {
namespace {

// Runs are identical if each of their files is. One without files was not compared.
void judge_each_run(RunResult& result) {
  std::vector<std::string> signatures(result.runs.size());
  result.verdict = Verdict::identical;
  for (const FileResult& file : result.files) {
    Run& run = result.runs[file.run];
    run.verdict = signatures[file.run].empty() ? file.verdict : std::max(run.verdict, file.verdict);
    result.verdict = std::max(result.verdict, file.verdict);
    signatures[file.run] +=
        file.name + '\0' +
        (file.presence == Presence::only_in_a ? "" : std::to_string(file.same_as)) + '\0';
  }
  std::map<std::string, std::size_t> firsts;
  for (std::size_t i = 0; i < result.runs.size(); ++i) {
    Run& run = result.runs[i];
    run.same_as = run.verdict == Verdict::error ? i + 1 : 0;
    if (run.verdict == Verdict::close || run.verdict == Verdict::different)
      run.same_as = firsts.emplace(signatures[i], i + 1).first->second;
  }
}

void check_patterns(const RunResult& result, const OptionUsage& usage) {
  try {
    usage.check_only();
  } catch (const Error& error) {
    if (!result.directories) throw;
    // The table shows a layer's file as it does a variable.
    throw Error(std::string(error.what()) + ", and --only-files selects files, such as layers");
  }
  usage.check_reading();
}

std::set<std::string> dimensions_in(const RunResult& result) {
  std::set<std::string> names;
  for (const FileResult& file : result.files) {
    for (const VariableResult& variable : file.variables)
      names.insert(variable.dimensions.begin(), variable.dimensions.end());
  }
  return names;
}

void check_options_applied(RunResult& result, const OptionUsage& usage) {
  // What a setting was meant for may lie in a file that could not be read.
  if (result.verdict == Verdict::error) return;
  for (std::string& warning : usage.idle_rule_warnings())
    result.warnings.push_back(std::move(warning));
  for (std::size_t i = 0; i < result.runs.size(); ++i) {
    if (std::ranges::binary_search(result.files, i, {}, &FileResult::run)) continue;
    check_patterns(result, usage);
    throw Error(fmt::format("nothing to compare: nothing in {} and {} is both selected and in both",
                            result.a, result.runs[i].path));
  }
  // An option may be meant for a file that one side lacks.
  const auto is_paired = [](const FileResult& file) { return file.presence == Presence::both; };
  if (!result.directories || !std::ranges::all_of(result.files, is_paired)) return;
  check_patterns(result, usage);
  usage.check_alignment(dimensions_in(result));
  usage.check_truth();
}

}  // namespace

void judge_run(RunResult& result, const OptionUsage& usage) {
  judge_each_run(result);
  check_options_applied(result, usage);
  check_envelopes_still_test(result);
}

void set_error(RunResult& result, std::string reason) {
  result.verdict = Verdict::error;
  result.error = std::move(reason);
  for (std::size_t i = 0; result.files.empty() && i < result.runs.size(); ++i)
    result.runs[i] = {result.runs[i].path, Verdict::error, i + 1};
}

}  // namespace repdiff
