#include "formats/io/mount.h"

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

std::string with_archive_paths(std::string message) {
  for (const auto& [archive, folder] : mounted_folders) {
    for (std::size_t at = message.find(folder); at != std::string::npos;
         at = message.find(folder, at + archive.size()))
      message.replace(at, folder.size(), archive);
  }
  return message;
}

}  // namespace repdiff
