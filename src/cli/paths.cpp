#include "cli/paths.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

namespace repdiff {

namespace fs = std::filesystem;

std::string unmatched_pattern(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    std::error_code unknown;
    if (path.find_first_of("*?[") != std::string::npos && !fs::exists(path, unknown))
      return fmt::format("{} came as a pattern: it is in quotes, or matches no file", path);
  }
  return {};
}

std::string pairing_hint(const std::vector<std::string>& paths, bool passed) {
  std::map<fs::path, std::set<fs::path>> folders;
  for (const fs::path path : paths) folders[path.parent_path()].insert(path.filename());
  const auto is_in_last = [&](const fs::path& name) {
    return folders.rbegin()->second.contains(name);
  };
  if (passed || folders.size() != 2 ||
      std::ranges::count_if(folders.begin()->second, is_in_last) < 2)
    return {};
  const auto folder_of = [](const fs::path& path) {
    return path.has_parent_path() ? path.parent_path().string() : ".";
  };
  return fmt::format(
      "every file was compared with {}; to pair them by name, give the directories {} and {}, "
      "with --only-files if need be",
      paths.front(), folder_of(paths.front()), folder_of(paths.back()));
}

}  // namespace repdiff
