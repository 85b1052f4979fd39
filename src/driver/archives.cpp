#include "driver/archives.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "dataset/reader.h"
#include "driver/paths.h"
#include "formats/archive/archive.h"
#include "formats/fingerprint/read.h"
#include "formats/pytorch/pytorch.h"

namespace repdiff {
namespace {

namespace fs = std::filesystem;

bool is_file_that(bool (*has_property)(const InputFile&), const std::string& path) try {
  return !is_stream(path) && fs::is_regular_file(path) && has_property(InputFile(path));
} catch (const std::exception&) {
  // Reading it as a file reports the cause.
  return false;
}

bool stands_for_directory(const InputFile& file) {
  return fingerprint::kind_of(file) == fingerprint::Kind::directory;
}

// The folder's only entry if that is a folder, and else the folder itself.
fs::path top_folder(const fs::path& folder) {
  fs::directory_iterator entry(folder);
  if (entry == end(entry) || entry->is_symlink() || !entry->is_directory()) return folder;
  const fs::path first = entry->path();
  return ++entry == end(entry) ? first : folder;
}

// Each with the folder that it goes into.
using Archives = std::vector<std::pair<const InputFile*, fs::path>>;

// Returns each one's top folder.
std::vector<fs::path> unpack_all(const Archives& archives) {
  std::vector<fs::path> tops(archives.size());
  // The first failure by order, not by time.
  std::vector<std::string> failures(archives.size());
  tbb::parallel_for(std::size_t{0}, archives.size(), [&](std::size_t i) {
    const InputFile& file = *archives[i].first;
    try {
      naming_file(file.name(), [&] {
        const fs::path& folder = archives[i].second;
        if (stands_for_directory(file)) fingerprint::unpack(file, folder);
        // With "./" as a member, it was made from within the run's folder.
        tops[i] = stands_for_directory(file) || unpack_archive(file, folder) ? folder
                                                                             : top_folder(folder);
        file.check_unchanged();
      });
    } catch (const Error& error) {
      failures[i] = error.what();
    }
  });
  for (const std::string& failure : failures) {
    if (!failure.empty()) throw Error(failure);
  }
  return tops;
}

}  // namespace

bool are_directories(const std::vector<std::string>& paths) {
  const auto is_tree = [](const auto& path) {
    return is_directory(path) || is_file_that(is_archive, path) ||
           is_file_that(stands_for_directory, path);
  };
  const auto is_checkpoint = [](const auto& path) { return is_file_that(is_pytorch, path); };
  return std::ranges::all_of(paths, is_tree) && !std::ranges::all_of(paths, is_checkpoint);
}

OpenArchives::OpenArchives(const std::vector<std::string>& paths, const Settings& settings) {
  if (!are_directories(paths)) return;
  std::list<InputFile> files;
  Archives archives;
  std::vector<fs::path> tops;
  for (const std::string& path : paths) {
    if (is_directory(path)) {
      tops.emplace_back(path);
    } else if (std::ranges::count(files, path, &InputFile::name) == 0) {
      naming_file(path, [&] {
        if (settings.unreadable.contains(path)) throw Error(settings.unreadable.at(path));
        const InputFile& file = files.emplace_back(path);
        for (const InputFile& other : files) {
          if (file.is_alias_of(other))
            throw Error("a link makes it the same file as " + other.name());
        }
        fs::create_directory(archives.emplace_back(&file, folders_.emplace_back().path()).second);
      });
    }
  }

  const std::vector<fs::path> own_tops = unpack_all(archives);
  tops.insert(tops.end(), own_tops.begin(), own_tops.end());
  std::set<fs::path> names;
  std::vector<std::string> dropped;
  for (std::size_t i = 0; i < archives.size(); ++i) {
    const auto& [file, folder] = archives[i];
    // A top folder is only a wrapper, unless another side has a folder of that name.
    const fs::path& top = own_tops[i];
    const bool is_wrapper = top != folder && std::ranges::none_of(tops, [&](const fs::path& other) {
                              return other != top && is_directory(other / top.filename());
                            });
    mounts_.emplace_back(file->name(), is_wrapper ? top : folder);
    if (!is_wrapper) continue;
    names.insert(top.filename());
    dropped.push_back(fmt::format("{}/ in {}", top.filename().string(), file->name()));
  }
  if (names.size() > 1)
    note_ = "top folders of different names are paired: " + list_text(dropped, 3);
}

}  // namespace repdiff
