#include "driver/archives.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "dataset/reader.h"
#include "driver/paths.h"
#include "formats/archive/archive.h"
#include "formats/numpy/numpy.h"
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

std::string new_temporary_folder() {
  std::error_code unusable;
  const fs::path parent = fs::canonical(fs::temp_directory_path(unusable), unusable);
  std::string path = parent / "repdiff-XXXXXX";
  if (!unusable && ::mkdtemp(path.data()) != nullptr) return path;
  if (!unusable) unusable.assign(errno, std::generic_category());
  throw Error("cannot create a temporary folder (set TMPDIR): " + unusable.message());
}

// The folder's only entry if that is a folder, and else the folder itself.
fs::path top_folder(const fs::path& folder) {
  fs::directory_iterator entry(folder);
  if (entry == end(entry) || entry->is_symlink() || !entry->is_directory()) return folder;
  const fs::path first = entry->path();
  return ++entry == end(entry) ? first : folder;
}

}  // namespace

bool are_directories(const std::vector<std::string>& paths) {
  const auto is_tree = [](const auto& path) {
    return is_directory(path) || is_file_that(is_archive, path);
  };
  const auto holds_arrays = [](const auto& path) {
    return is_file_that(is_npz, path) || is_file_that(is_pytorch, path);
  };
  return std::ranges::all_of(paths, is_tree) && !std::ranges::all_of(paths, holds_arrays);
}

OpenArchives::OpenArchives(const std::vector<std::string>& paths, const Settings& settings) {
  if (!are_directories(paths)) return;
  std::list<InputFile> files;
  std::vector<std::pair<const InputFile*, fs::path>> archives;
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
        archives.emplace_back(&file, folders_.emplace_back(new_temporary_folder()).path());
      });
    }
  }

  // The first failure by order, not by time.
  std::vector<std::string> failures(archives.size());
  tbb::parallel_for(std::size_t{0}, archives.size(), [&](std::size_t i) {
    const InputFile& file = *archives[i].first;
    try {
      naming_file(file.name(), [&] {
        unpack_archive(file, archives[i].second);
        file.check_unchanged();
      });
    } catch (const Error& error) {
      failures[i] = error.what();
    }
  });
  for (const std::string& failure : failures) {
    if (!failure.empty()) throw Error(failure);
  }

  for (const auto& [file, folder] : archives) tops.push_back(top_folder(folder));
  for (const auto& [file, folder] : archives) {
    // A top folder is only a wrapper, unless another side has a folder of that name.
    const fs::path top = top_folder(folder);
    const bool is_shared = std::ranges::any_of(tops, [&](const fs::path& other) {
      return other != top && is_directory(other / top.filename());
    });
    mounts_.emplace_back(file->name(), is_shared ? folder : top);
  }
}

}  // namespace repdiff
