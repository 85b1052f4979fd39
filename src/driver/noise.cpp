#include "driver/noise.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "calibrate/calibration.h"
#include "driver/runs.h"
#include "execute/communicator.h"
#include "judge/envelope.h"
#include "model/error.h"
#include "model/text.h"

namespace repdiff {
namespace {

constexpr std::string_view kLabel = "--noise";

// Takes B's files out of a comparison in which it was the last run.
std::vector<FileResult> take_last_run(RunResult& measured) {
  measured.runs.pop_back();
  const auto first = std::ranges::find(measured.files, measured.runs.size(), &FileResult::run);
  std::vector<FileResult> files(std::make_move_iterator(first),
                                std::make_move_iterator(measured.files.end()));
  measured.files.erase(first, measured.files.end());
  return files;
}

using RulesByName = std::map<std::pair<std::string_view, std::string_view>, const LearntRule*>;

// Whether a file that was measured without limits passes those that were learnt. If that takes
// more than its numbers to tell, or it fails, it has to be compared again.
bool passes_as_measured(FileResult& file, const RulesByName& rules) {
  if (file.verdict > Verdict::close) return false;
  for (VariableResult& variable : file.variables) {
    const auto own = rules.find({file.name, variable.name});
    const bool is_identical = variable.judgement.verdict == Verdict::identical;
    if ((own == rules.end() || own->second->keeps_default) && !is_identical) return false;
    if (own == rules.end()) continue;
    check_envelope(own->second->envelope, variable);
    if (!variable.judgement.passed()) return false;
    variable.policy_rule = kLabel;
  }
  return true;
}

SettledFiles settle(std::vector<FileResult> files, const Learnt& learnt) {
  RulesByName rules;
  for (const LearntRule& rule : learnt.rules) rules[{rule.file, rule.variable}] = &rule;
  SettledFiles settled;
  for (FileResult& file : files) {
    const auto own = std::ranges::find(learnt.exclusions, file.name, &LearntExclusions::file);
    if (own != learnt.exclusions.end() || !passes_as_measured(file, rules)) continue;
    file.run = 0;
    file.same_as = std::min<std::size_t>(file.same_as, 1);
    settled[file.name].push_back(std::move(file));
  }
  return settled;
}

// Only the root has the numbers, and the others must learn its fate.
Learnt learn(RunResult measured, std::vector<std::string>& warnings, Communicator* communicator) {
  Calibration calibration;
  try {
    if (is_root(communicator)) calibration = calibrate(std::move(measured), Runs::noise);
  } catch (const Error& error) {
    calibration.errors = {error.what()};
  }
  const std::string refusal =
      value_from_root(communicator, fmt::format("{}", fmt::join(calibration.errors, "; ")));
  if (!refusal.empty()) throw Error("--noise: " + refusal);
  for (const std::string& text : exclusion_texts(calibration.learnt, 5))
    warnings.push_back("left out as no result: " + text);
  std::ranges::move(calibration.warnings, std::back_inserter(warnings));
  return value_from_root(communicator, std::move(calibration.learnt));
}

}  // namespace

void compare_with_noise(RunResult& result, const Settings& settings, Communicator* communicator,
                        const std::function<void(OptionUsage&)>& finish) {
  // B is read beside the trusted runs, which spares reading A twice if it passes.
  const bool reads_b = communicator == nullptr && result.runs.size() == 1 &&
                       settings.truth.empty() && !settings.wants_maps && !settings.sink;
  Settings first = measuring(settings);
  first.truth.clear();
  first.wants_maps = false;
  first.sink = nullptr;
  RunResult measured = result;
  measured.runs.clear();
  for (const std::string& path : settings.noise) measured.runs.push_back({path});
  if (reads_b) measured.runs.push_back(result.runs.front());
  OptionUsage first_usage(first);
  measure_runs(measured, settings.noise.size(), first, first_usage, communicator);

  std::vector<FileResult> of_b = reads_b ? take_last_run(measured) : std::vector<FileResult>();
  Learnt learnt = learn(std::move(measured), result.warnings, communicator);
  SettledFiles settled = settle(std::move(of_b), learnt);
  std::erase_if(learnt.rules, [&](const LearntRule& rule) { return settled.contains(rule.file); });

  Settings second = settings;
  adopt(second, learnt, std::string(kLabel));
  OptionUsage usage(second);
  if (reads_b) usage.add_marks(first_usage.marks());
  // A rule for what B lacks is no mistake of the user's.
  for (const PolicyRule& rule : std::span(second.rules).subspan(settings.rules.size()))
    usage.note_rule(rule);
  compare_runs(result, second, usage, communicator, std::move(settled));
  finish(usage);
}

}  // namespace repdiff
