// Files for tests.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace repdiff::test {

// A fresh directory, removed with all that it holds.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::string path(std::string_view name) const { return directory_ / name; }
  // Returns the file's path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path directory_;
};

std::string file_bytes(const std::filesystem::path& path);

// The folder of public test files that REPDIFF_EXTRA_DATA names. Throws if it is not set.
std::filesystem::path extra_data();

}  // namespace repdiff::test
