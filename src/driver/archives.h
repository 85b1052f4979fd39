// Makes archives stand for directories.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "dataset/fault.h"
#include "formats/io/mount.h"
#include "options/settings.h"

namespace repdiff {

// Whether each path is a directory or an archive. Zip files of NumPy or PyTorch are archives only
// beside something that must be a directory.
bool are_directories(const std::vector<std::string>& paths);

// Unpacks the archives, if are_directories(paths). While it lives, they are directories.
class OpenArchives {
 public:
  // Throws Error.
  OpenArchives(const std::vector<std::string>& paths, const Settings& settings);

 private:
  std::list<TemporaryPath> folders_;
  std::list<Mount> mounts_;
};

}  // namespace repdiff
