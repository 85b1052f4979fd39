#include "cli/time_dimension.h"

#include "compare/run.h"
#include "model/text.h"

namespace repdiff {
namespace {

bool has_steps(std::uint64_t length) {
  // Each takes a line of the policy.
  constexpr std::uint64_t kMostSteps = 10'000;
  return length >= 2 && length <= kMostSteps;
}

// A first dimension that is named like a time, or else any that is named just so.
std::string first_time_dimension(const RunResult& run) {
  std::string inner;
  for (const FileResult& file : run.files) {
    for (const VariableResult& variable : file.variables) {
      for (std::size_t axis = 0; axis < variable.dimensions.size(); ++axis) {
        if (!has_steps(variable.shape[axis])) continue;
        const std::string name = lower_case(variable.dimensions[axis]);
        if (axis == 0 && (name.starts_with("time") || name.ends_with("_time") || name == "step"))
          return variable.dimensions[axis];
        if (name == "time" && inner.empty()) inner = variable.dimensions[axis];
      }
    }
  }
  return inner;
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
