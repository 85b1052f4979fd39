// Files that stand for others, as the index of a sharded checkpoint and VTK's lists of pieces do.
#pragma once

#include <string>
#include <vector>

namespace repdiff {

// If the path is that of such a file, the path that its data would have as a single file, which
// may be its own; else empty.
std::string undivided_path(const std::string& path);

// The files that it stands for, relative to its folder. None if it cannot be read, which opening it
// as an Input will explain.
std::vector<std::string> parts_of(const std::string& path);

}  // namespace repdiff
