#include "driver/time_dimension.h"

#include "driver/paths.h"
#include "execute/communicator.h"
#include "model/text.h"

namespace repdiff {
namespace {

// A first dimension that is named like a time, or else any that is named just so.
std::string first_time_dimension(const RunResult& run) {
  // Each takes a line of the policy.
  constexpr std::uint64_t kMostSteps = 10'000;
  std::string inner;
  for (const FileResult& file : run.files) {
    for (const VariableResult& variable : file.variables) {
      for (std::size_t axis = 0; axis < variable.dimensions.size(); ++axis) {
        if (variable.shape[axis] < 2 || variable.shape[axis] > kMostSteps) continue;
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

std::string time_dimension(const std::string& path, Settings settings, Communicator* communicator) {
  if (broadcast(communicator, {is_stream(path)}).front() != 0) return {};
  // Against itself, a run is listed without being decoded.
  settings.wants_extents = false;
  settings.resources.progress = nullptr;
  const std::string name =
      first_time_dimension(compare_paths(path, {path}, settings, communicator));
  const std::vector<std::uint64_t> letters = broadcast(communicator, {name.begin(), name.end()});
  return {letters.begin(), letters.end()};
}

}  // namespace repdiff
