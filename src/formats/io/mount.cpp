#include "formats/io/mount.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

namespace repdiff {
namespace {

std::map<std::string, std::string> mounted_folders;

}  // namespace

Mount::Mount(std::string archive, std::string folder) : archive_(std::move(archive)) {
  mounted_folders[archive_] = std::move(folder);
}

Mount::~Mount() { mounted_folders.erase(archive_); }

std::string local_path(const std::string& path) {
  for (const auto& [archive, folder] : mounted_folders) {
    if (path.starts_with(archive) && (path == archive || path[archive.size()] == '/'))
      return folder + path.substr(archive.size());
  }
  return path;
}

bool leaves_archive(const std::string& file, const std::string& target) {
  const std::string local = local_path(file);
  for (const auto& [archive, folder] : mounted_folders) {
    if (!local.starts_with(folder + "/")) continue;
    std::error_code unknown;
    return !std::filesystem::weakly_canonical(target, unknown).string().starts_with(folder + "/");
  }
  return false;
}

bool is_mounted(const std::string& folder) {
  return std::ranges::any_of(mounted_folders, [&](const auto& mount) {
    std::error_code unknown;
    return std::filesystem::equivalent(mount.second, folder, unknown);
  });
}

std::string with_archive_paths(std::string message) {
  for (const auto& [archive, folder] : mounted_folders) {
    for (std::size_t at = message.find(folder); at != std::string::npos;
         at = message.find(folder, at + archive.size()))
      message.replace(at, folder.size(), archive);
  }
  return message;
}

}  // namespace repdiff
