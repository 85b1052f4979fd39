// Lets a path such as a.tar/sub/x.nc name a member of an archive, so that only the code that opens
// files knows where it was unpacked.
#pragma once

#include <string>

namespace repdiff {

// No other thread may open files while one of these is made or destroyed.
class Mount {
 public:
  Mount(std::string archive, std::string folder);
  ~Mount();
  Mount(const Mount&) = delete;
  Mount& operator=(const Mount&) = delete;

 private:
  std::string archive_;
};

// What to give to the system for this path.
std::string local_path(const std::string& path);

// Whether a file lies in an archive, and the local path that it refers to does not.
bool leaves_archive(const std::string& file, const std::string& target);

// Whether an archive was unpacked into this folder.
bool is_mounted(const std::string& folder);

// The reverse of local_path, for each path in a message.
std::string with_archive_paths(std::string message);

}  // namespace repdiff
