#include "formats/hdf5/file.h"

#include <fcntl.h>
#include <fmt/format.h>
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

herr_t approve_link(const char* referrer, const char* /*group*/, const char* name,
                    const char* /*object*/, unsigned* /*flags*/, hid_t /*access*/, void* met) {
  if (met != nullptr) *static_cast<bool*>(met) = true;
  std::string cause;
  try {
    if (locate(referrer, name)) return 0;
    cause = fmt::format("it links to {}, which is missing", name);
  } catch (const Error& error) {
    cause = error.what();
  }
  H5Epush2(H5E_DEFAULT, "", "", 0, H5E_ERR_CLS, H5E_LINK, H5E_NOTFOUND, "%s", cause.c_str());
  return -1;
}

// Most headers are read once, and a large cache of them only costs time. It grows when needed.
void start_with_small_cache(hid_t file) {
  H5AC_cache_config_t cache{};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  check(H5Fget_mdc_config(file, &cache), "open as HDF5");
  cache.set_initial_size = true;
  cache.initial_size = cache.min_size = std::size_t{1} << 17;
  check(H5Fset_mdc_config(file, &cache), "open as HDF5");
}

}  // namespace

File::File(std::shared_ptr<const InputFile> input, bool is_referenced)
    : input_(std::move(input)), is_referenced_(is_referenced) {
  if (is_locked_by_writer(input_->path())) {
    throw Error("another program has the file open for writing");
  }
  id_ = Id(H5Fopen(input_->path().c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), "open as HDF5");
  start_with_small_cache(id_);
  const Id properties(H5Fget_create_plist(id_), "open as HDF5");
  std::size_t length_size = 0;
  check(H5Pget_sizes(properties, &address_size_, &length_size), "open as HDF5");
  check(H5Pget_userblock(properties, &user_block_), "open as HDF5");
  // With an image of the library's cache in the file, what lies at a header's address may be stale.
  haddr_t image = HADDR_UNDEF;
  hsize_t image_size = 0;
  is_plain_ = !has_user_block() && address_size_ == 8 && length_size == 8 &&
              H5Fget_mdc_image_info(id_, &image, &image_size) >= 0 && image_size == 0;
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

std::optional<std::string> locate(const std::string& referrer, const std::string& name) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::path(referrer).parent_path();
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

Id link_access(bool* met_external_link) {
  // Dataset access properties include link access properties.
  Id properties(H5Pcreate(H5P_DATASET_ACCESS), "follow a link");
  check(H5Pset_elink_cb(properties, approve_link, met_external_link), "follow a link");
  return properties;
}

std::string file_name_of(hid_t object) {
  return fetch_name([&](char* name, std::size_t size) { return H5Fget_name(object, name, size); });
}

std::shared_ptr<const File> open_referenced_file(const std::string& path) {
  try {
    return std::make_shared<File>(std::make_shared<InputFile>(path), true);
  } catch (const Error& error) {
    throw Error(fmt::format("it refers to {}: {}", path, error.what()));
  }
}

}  // namespace repdiff::hdf5
