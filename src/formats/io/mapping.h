// Large arrays are read where the page cache holds them, so that the kernel can fetch one block
// while it works on the last. A copy would have it wait.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "formats/io/input_file.h"

namespace repdiff {

// No window is mapped until this is called. A mapped file that shrinks raises SIGBUS, which the
// process must be ready for.
void allow_mapping();

// The name of the file that is mapped there, or null. Safe in a signal handler.
const char* file_mapped_at(const void* address);

// All of a file, mapped until the process ends. Only for installed files, which do not shrink.
// Throws Error.
std::string_view map_whole(const InputFile& file);

// A few megabytes of a file, which move with the reader.
class MappedWindow {
 public:
  // The file must outlive it.
  explicit MappedWindow(const InputFile& file);
  ~MappedWindow();
  MappedWindow(const MappedWindow&) = delete;
  MappedWindow& operator=(const MappedWindow&) = delete;

  // Those bytes, valid until the next call; null if they must be read instead.
  const std::byte* view(std::uint64_t offset, std::size_t count);

 private:
  void unmap();

  const InputFile& file_;
  struct MappedRegion* region_ = nullptr;
  std::uint64_t start_ = 0;
};

}  // namespace repdiff
