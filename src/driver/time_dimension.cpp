#include "driver/time_dimension.h"

#include <filesystem>
#include <set>

#include "driver/archives.h"
#include "driver/inputs.h"
#include "driver/listing.h"
#include "driver/paths.h"
#include "execute/communicator.h"
#include "formats/input.h"
#include "model/file_series.h"
#include "model/text.h"

namespace repdiff {
namespace {

struct Found {
  // A first dimension that is named like a time.
  std::string leading;
  // Any that is named just so.
  std::string inner;
};

void look_in(const Variable& variable, Found& found) {
  // Each takes a line of the policy.
  constexpr std::uint64_t kMostSteps = 10'000;
  for (std::size_t axis = 0; axis < variable.dimensions.size() && found.leading.empty(); ++axis) {
    if (variable.shape[axis] < 2 || variable.shape[axis] > kMostSteps) continue;
    const std::string name = lower_case(variable.dimensions[axis]);
    if (axis == 0 &&
        (name.starts_with("time") || name.ends_with("_time") || name == "step" || name == "t"))
      found.leading = variable.dimensions[axis];
    if (name == "time" && found.inner.empty()) found.inner = variable.dimensions[axis];
  }
}

void look_in(const std::string& path, const Scope& scope, Found& found) {
  // Text names no dimensions, and is parsed whole when it is opened.
  if (holds_text(path)) return;
  const OpenFiles files({path, {}}, scope, nullptr);
  const DatasetPtr dataset = files.datasets().a;
  if (!dataset) return;
  // The adapters rename, select and order its variables as the comparison will.
  for (const Pair& pair : adapt({dataset, {dataset}}, scope)) {
    for (const Match& match : pair.matches) {
      if (match.is_readable()) look_in(*match.a, found);
    }
  }
}

std::string first_time_dimension(const std::string& path, const Settings& settings) try {
  OptionUsage usage(settings);
  Found found;
  const OpenArchives archives({path}, settings);
  if (is_directory(path)) {
    std::set<std::string> seen;
    const Tree tree = walk_tree(path, settings.file_selection.exclude, settings.renamings);
    for (const ListedFile& file :
         list_files(tree, tree, settings.file_selection.only, settings.renamings)) {
      // Files that are named alike but for numbers have the same dimensions.
      if (file.error.empty() && found.leading.empty() &&
          seen.insert(without_digits(file.name)).second)
        look_in(std::filesystem::path(path) / file.name, {settings, usage, file.name, true}, found);
    }
  } else if (!is_stream(path)) {
    look_in(path, {settings, usage, path}, found);
  }
  return found.leading.empty() ? found.inner : found.leading;
} catch (const std::exception&) {
  // The comparison will meet the same failure, and report it.
  return {};
}

}  // namespace

std::string time_dimension(const std::string& path, const Settings& settings,
                           Communicator* communicator) {
  const std::string name = is_root(communicator) ? first_time_dimension(path, settings) : "";
  const std::vector<std::uint64_t> letters = from_root(communicator, {name.begin(), name.end()});
  return {letters.begin(), letters.end()};
}

}  // namespace repdiff
