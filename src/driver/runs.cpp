#include "driver/runs.h"

#include <algorithm>
#include <set>

#include "driver/directories.h"
#include "driver/files.h"
#include "execute/communicator.h"

namespace repdiff {
namespace {

Learnt varying_lines_in(const RunResult& result, std::size_t trusted) {
  std::map<std::string, std::set<std::string>> by_file;
  for (const FileResult& file : result.files) {
    if (file.run < trusted && !file.varying_lines.empty())
      by_file[file.name].insert(file.varying_lines.begin(), file.varying_lines.end());
  }
  Learnt learnt;
  for (const auto& [file, lines] : by_file)
    learnt.exclusions.push_back({file, {}, {lines.begin(), lines.end()}});
  return learnt;
}

}  // namespace

void compare_runs(RunResult& result, const Settings& settings, OptionUsage& usage,
                  Communicator* communicator, SettledFiles settled) {
  if (result.directories)
    return compare_directories(result, settings, usage, communicator, std::move(settled));
  if (!settled.empty()) {
    result.files = std::move(settled.begin()->second);
    return;
  }
  FileSet paths{result.a, {}, settings.truth};
  for (const Run& run : result.runs) paths.others.push_back(run.path);
  result.files = compare_files(paths, {settings, usage, paths.a}, communicator);
  FileResults found{{}, usage.marks()};
  merge_at_root(communicator, found,
                [&](const FileResults& other) { usage.add_marks(other.usage); });
}

void measure_runs(RunResult& result, std::size_t trusted, const Settings& settings,
                  OptionUsage& usage, Communicator* communicator) {
  const RunResult blank = result;
  compare_runs(result, settings, usage, communicator);
  const Learnt learnt = value_from_root(communicator, varying_lines_in(result, trusted));
  if (learnt.exclusions.empty()) return;

  const auto lines_of = [&](const std::string& file) {
    const auto own = std::ranges::find(learnt.exclusions, file, &LearntExclusions::file);
    return own != learnt.exclusions.end() ? own->lines : std::vector<std::string>();
  };
  SettledFiles settled;
  for (FileResult& file : result.files) {
    if (communicator == nullptr && lines_of(file.name).empty())
      settled[file.name].push_back(std::move(file));
  }
  Settings without_lines = settings;
  adopt(without_lines, learnt);
  result = blank;
  compare_runs(result, without_lines, usage, communicator, std::move(settled));
  for (FileResult& file : result.files) file.varying_lines = lines_of(file.name);
}

}  // namespace repdiff
