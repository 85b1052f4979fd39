// Makes archives stand for directories.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "formats/io/mount.h"
#include "formats/io/temporary_folder.h"
#include "options/settings.h"

namespace repdiff {

// Whether each path is a directory, an archive or the fingerprint of one. PyTorch's files are
// archives only beside something that must be a directory.
bool are_directories(const std::vector<std::string>& paths);

// Unpacks the archives, if are_directories(paths). While it lives, they are directories.
class OpenArchives {
 public:
  // Throws Error.
  OpenArchives(const std::vector<std::string>& paths, const Settings& settings);

  // On top folders that were dropped although their names differ; may be empty.
  const std::string& note() const { return note_; }

 private:
  std::string note_;
  std::list<ScratchPath> folders_;
  std::list<Mount> mounts_;
};

}  // namespace repdiff
