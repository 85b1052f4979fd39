// The messages of an object's header, read without the HDF5 library, for shortcuts around its lock.
// They suit files whose addresses and lengths are 8 bytes wide and count from the file's start.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/io/input_file.h"

namespace repdiff::hdf5 {

// The little-endian number of `size` bytes at `offset`, which must lie within `bytes`.
inline std::uint64_t number_at(std::string_view bytes, std::size_t offset, std::size_t size = 8) {
  std::uint64_t number = 0;
  std::memcpy(&number, bytes.data() + offset, size);
  return number;
}

struct ObjectHeader {
  struct Message {
    std::uint16_t type;
    std::uint8_t flags;
    std::string body;
  };
  static constexpr std::uint16_t kLayout = 8;

  // Version 2 has checksums, which are not verified here.
  int version = 1;
  // Without padding, continuations and time stamps.
  std::vector<Message> messages;

  // The rest of the one layout message, after its version and class, if those are 3 and this.
  enum class LayoutClass : std::uint8_t { contiguous = 1, chunked = 2 };
  std::string_view layout(LayoutClass kind) const;
};

// Nothing if it is damaged, very large, or of an unknown kind.
std::optional<ObjectHeader> read_object_header(const InputFile& file, std::uint64_t address);

}  // namespace repdiff::hdf5
