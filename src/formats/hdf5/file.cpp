#include "formats/hdf5/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "model/error.h"

namespace repdiff::hdf5 {
namespace {

// A file system without locks fails with another code, which is no reason to refuse the file.
bool is_locked_by_writer(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool locked = ::flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  ::close(descriptor);
  return locked;
}

herr_t record_path(hid_t /*root*/, const char* name, const H5O_info_t* info, void* paths) {
  const std::string path = std::string_view(name) == "." ? "" : name;
  static_cast<std::unordered_map<haddr_t, std::string>*>(paths)->emplace(info->addr, "/" + path);
  return 0;
}

}  // namespace

File::File(std::shared_ptr<const InputFile> input) : input_(std::move(input)) {
  if (is_locked_by_writer(input_->path())) {
    throw Error("another program has the file open for writing");
  }
  id_ = Id(H5Fopen(input_->path().c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), "open as HDF5");
}

const std::string& File::path_at(haddr_t address) const {
  if (paths_.empty()) {
    check(H5Ovisit2(id_, H5_INDEX_NAME, H5_ITER_INC, record_path, &paths_, H5O_INFO_BASIC),
          "find what references point to");
  }
  const auto found = paths_.find(address);
  if (found == paths_.end()) throw Error("a reference points to nothing that has a name");
  return found->second;
}

std::optional<std::string> File::locate(const std::string& name) const {
  namespace fs = std::filesystem;
  const fs::path folder = fs::path(input_->path()).parent_path();
  const fs::path given = name;
  // The library's order: an absolute name is also looked for beside the file.
  for (const fs::path& path :
       {folder / given, folder / (given.is_absolute() ? given.filename() : given)}) {
    std::error_code unreachable;
    const fs::file_status status = fs::status(path, unreachable);
    if (fs::is_regular_file(status)) return path;
    if (status.type() != fs::file_type::not_found) {
      throw Error(fmt::format("it refers to {}, which is not a readable file", path.string()));
    }
  }
  return std::nullopt;
}

std::shared_ptr<const File> open_referenced_file(const std::string& path) {
  try {
    return std::make_shared<File>(std::make_shared<InputFile>(path));
  } catch (const Error& error) {
    throw Error(fmt::format("it refers to {}: {}", path, error.what()));
  }
}

}  // namespace repdiff::hdf5
