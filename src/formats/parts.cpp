#include "formats/parts.h"

#include <filesystem>

#include "formats/archive/archive.h"
#include "formats/io/companion.h"
#include "formats/io/mount.h"
#include "formats/safetensors/index.h"
#include "formats/vtk/vtk.h"
#include "model/inner_name.h"

namespace repdiff {

std::string undivided_path(const std::string& path) {
  const std::string name = inner_name(path);
  return is_vtk_list(name) ? name : unsharded_path(name);
}

std::vector<std::string> parts_of(const std::string& path) {
  namespace fs = std::filesystem;
  try {
    auto file = std::make_shared<const InputFile>(path);
    if (is_compressed(*file)) file = decompressed(*file);
    const fs::path folder = fs::absolute(local_path(path)).lexically_normal().parent_path();
    std::vector<std::string> names;
    const auto add = [&](const std::string& local) {
      names.push_back(fs::absolute(local).lexically_normal().lexically_relative(folder));
    };
    if (is_vtk(*file)) {
      const Dataset list = read_vtk(file);
      for (const auto& part : list.parts) add(part->name());
    } else if (is_shard_index(*file)) {
      for (const std::string& shard : shard_names(*file))
        add(find_companion(*file, shard).value_or(folder / shard));
    }
    return names;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace repdiff
