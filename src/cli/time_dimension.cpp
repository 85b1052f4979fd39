#include "cli/time_dimension.h"

#include "compare/run.h"
#include "model/text.h"

namespace repdiff {
namespace {

bool starts_with_steps(const VariableResult& variable) {
  // Each takes a line of the policy.
  constexpr std::uint64_t kMostSteps = 10'000;
  if (variable.dimensions.empty() || variable.shape.front() < 2 ||
      variable.shape.front() > kMostSteps)
    return false;
  const std::string name = lower_case(variable.dimensions.front());
  return name.starts_with("time") || name.ends_with("_time") || name == "step";
}

std::string first_time_dimension(const RunResult& run) {
  for (const FileResult& file : run.files) {
    for (const VariableResult& variable : file.variables) {
      if (starts_with_steps(variable)) return variable.dimensions.front();
    }
  }
  return {};
}

}  // namespace

std::string time_dimension(const std::string& path, Settings settings, Team* team) {
  if (as_leader_says(team, {is_stream(path)}).front() != 0) return {};
  // Against itself, a run is listed without being decoded.
  settings.wants_extents = false;
  settings.resources.progress = nullptr;
  const std::string name = first_time_dimension(compare_paths(path, {path}, settings, team));
  const std::vector<std::uint64_t> letters = as_leader_says(team, {name.begin(), name.end()});
  return {letters.begin(), letters.end()};
}

}  // namespace repdiff
