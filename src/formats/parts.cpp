#include "formats/parts.h"

#include "formats/safetensors/index.h"

namespace repdiff {

std::string undivided_path(const std::string& path) { return unsharded_path(path); }

std::vector<std::string> parts_of(const std::string& path) {
  try {
    return shard_names(InputFile(path));
  } catch (const Error&) {
    return {};
  }
}

}  // namespace repdiff
