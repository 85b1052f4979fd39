// Files and folders in TMPDIR.
#pragma once

#include <memory>
#include <string>

#include "dataset/fault.h"

namespace repdiff {

// Makes a folder of its own in TMPDIR. Throws Error.
std::string new_temporary_folder();

// A path that is free for the caller to create. Whatever is there goes when this does. All of them
// lie in one folder, so that a signal handler has only that to remove, however many there are.
class ScratchPath {
 public:
  // Throws Error if TMPDIR cannot be used.
  ScratchPath();
  ~ScratchPath();
  ScratchPath(const ScratchPath&) = delete;
  ScratchPath& operator=(const ScratchPath&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::shared_ptr<const TemporaryPath> folder_;
  std::string path_;
};

}  // namespace repdiff
