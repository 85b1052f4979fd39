#include "formats/io/module.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>

#include "model/error.h"

namespace repdiff {

std::string module_path(std::string_view name) {
  namespace fs = std::filesystem;
  const std::string file = fmt::format("repdiff-{}-" REPDIFF_VERSION ".so", name);
  // It is beside the program in a build folder.
  const fs::path beside = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path folder =
      fs::exists(beside / file) ? beside : (beside / REPDIFF_INSTALLED_MODULES).lexically_normal();
  return folder / file;
}

const void* load_module(std::string_view name) {
  const std::filesystem::path path = module_path(name);
  void* module = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* entry = module == nullptr ? nullptr : ::dlsym(module, "repdiff_module_entry");
  if (entry == nullptr) {
    throw Error(fmt::format("repdiff is not fully installed: cannot load its reader {}: {}",
                            path.filename().string(), ::dlerror()));
  }
  return entry;
}

}  // namespace repdiff
