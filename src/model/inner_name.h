// The name that a compressed file has once it is expanded.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace repdiff {

constexpr auto kCompressedSuffixes =
    std::to_array<std::string_view>({".gz", ".bz2", ".xz", ".zst", ".GZ", ".BZ2"});

// x.nc for x.nc.gz. Any other name is returned as it is.
inline std::string inner_name(const std::string& name) {
  for (const std::string_view suffix : kCompressedSuffixes) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return name;
}

}  // namespace repdiff
