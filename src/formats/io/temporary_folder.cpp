#include "formats/io/temporary_folder.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <mutex>

#include "model/error.h"

namespace repdiff {

std::string new_temporary_folder() {
  namespace fs = std::filesystem;
  std::error_code unusable;
  const fs::path parent = fs::canonical(fs::temp_directory_path(unusable), unusable);
  std::string path = parent / "repdiff-XXXXXX";
  if (!unusable && ::mkdtemp(path.data()) != nullptr) return path;
  if (!unusable) unusable.assign(errno, std::generic_category());
  throw Error("cannot create a temporary folder (set TMPDIR): " + unusable.message());
}

ScratchPath::ScratchPath() {
  static std::mutex mutex;
  static std::weak_ptr<const TemporaryPath> shared;
  static std::uint64_t count = 0;
  const std::lock_guard lock(mutex);
  folder_ = shared.lock();
  if (!folder_) shared = folder_ = std::make_shared<const TemporaryPath>(new_temporary_folder());
  path_ = folder_->path() + "/" + std::to_string(++count);
}

ScratchPath::~ScratchPath() {
  std::error_code left_to_the_folder;
  std::filesystem::remove_all(path_, left_to_the_folder);
}

}  // namespace repdiff
