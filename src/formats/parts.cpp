#include "formats/parts.h"

#include <filesystem>

#include "formats/io/mount.h"
#include "formats/safetensors/index.h"
#include "formats/vtk/vtk.h"

namespace repdiff {

std::string undivided_path(const std::string& path) {
  return is_vtk_list(path) ? path : unsharded_path(path);
}

std::vector<std::string> parts_of(const std::string& path) {
  try {
    const auto file = std::make_shared<const InputFile>(path);
    if (!is_vtk_list(path)) return shard_names(*file);
    if (!is_vtk(*file)) return {};
    namespace fs = std::filesystem;
    const fs::path folder = fs::absolute(local_path(path)).lexically_normal().parent_path();
    const Dataset list = read_vtk(file);
    std::vector<std::string> names;
    names.reserve(list.parts.size());
    for (const auto& part : list.parts)
      names.push_back(fs::absolute(part->name()).lexically_normal().lexically_relative(folder));
    return names;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace repdiff
