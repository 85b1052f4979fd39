// A local file, read by position from any thread.
#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "formats/io/temporary_folder.h"

namespace repdiff {

class InputFile {
 public:
  // "-" is standard input. It, and any other pipe, is first copied to a temporary file, since every
  // format needs to seek. Throws Error.
  explicit InputFile(std::string name);
  // A temporary file, filled by calling next() until it returns no bytes.
  using NextBytes = std::function<std::span<const std::byte>()>;
  InputFile(std::string name, const NextBytes& next);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  // As the user gave it.
  const std::string& name() const { return name_; }
  // The absolute path of a regular file with these bytes, for libraries that open files themselves.
  std::string path() const;
  // Takes a temporary file out of its folder. It can still be read, and path() goes by name().
  void unlink_copy() { temporary_.reset(); }
  int descriptor() const { return descriptor_; }
  std::uint64_t size() const { return static_cast<std::uint64_t>(opened_.st_size); }

  // Fills all of `into`, or throws Error.
  void read(std::uint64_t offset, std::span<std::byte> into) const;
  // Up to `count` bytes, fewer at the end of the file.
  std::string read_some(std::uint64_t offset, std::size_t count) const;

  // Throws Error if the file has been written to since it was opened.
  void check_unchanged() const;

  // Whether the two names differ, but a symbolic link makes them one file.
  bool is_alias_of(const InputFile& other) const;

 private:
  InputFile() = default;
  void make_temporary_file(const NextBytes& next);
  void read_head();

  std::string name_;
  std::optional<ScratchPath> temporary_;
  int descriptor_ = -1;
  struct stat opened_ {};
  // The first bytes, which every format asks for. They are all of a tiny file.
  std::string head_;
};

// Whether the name is a hash, as in git-annex and download caches, where equal files share a
// target.
bool is_named_by_content(const std::string& path);

}  // namespace repdiff
