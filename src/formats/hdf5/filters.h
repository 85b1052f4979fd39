// Undoes a chunk's filters without the HDF5 library, which would do it under its lock.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "array/buffer.h"

struct libdeflate_decompressor;
struct ZSTD_DCtx_s;

namespace repdiff::hdf5 {

struct Filter {
  // As registered with The HDF Group.
  static constexpr int kDeflate = 1;
  static constexpr int kShuffle = 2;
  static constexpr int kFletcher32 = 3;
  static constexpr int kSzip = 4;
  static constexpr int kNbit = 5;
  static constexpr int kScaleOffset = 6;
  static constexpr int kLzf = 32000;
  static constexpr int kZstd = 32015;

  // The library hands out no more than these.
  static constexpr std::size_t kMaxParameters = 256;

  int id = 0;
  std::vector<unsigned> parameters{};
};

// In the order of writing; at most 32.
using Pipeline = std::vector<Filter>;

// Whether ChunkDecoder knows every filter, and can tell the size that each must produce.
bool can_decode(const Pipeline& pipeline);

class ChunkDecoder {
 public:
  struct Decoded {
    std::span<const std::byte> bytes;
    bool shuffled;
  };

  // Gives exactly `size` bytes, valid until the next call and as long as `stored`, or throws Error.
  // Bit i of `skipped` says that filter i was not applied. A last step that would unshuffle
  // elements of `defer_shuffle_of` bytes is left to the caller, who can do it a block at a time in
  // cache.
  Decoded decode(const Pipeline& pipeline, std::uint32_t skipped, std::span<const std::byte> stored,
                 std::size_t size, std::size_t defer_shuffle_of);

  // For a chunk that the library is to decode: throws Error if it holds too little for its
  // elements. A chunk that has a plugin's filter cannot be checked.
  void check_size(const Pipeline& pipeline, std::uint32_t skipped,
                  std::span<const std::byte> stored, std::size_t count, std::size_t element_size);

 private:
  // As decode(), but gives any number of bytes up to `most`.
  Decoded undo(const Pipeline& pipeline, std::uint32_t skipped, std::span<const std::byte> stored,
               std::size_t most, std::size_t defer_shuffle_of);
  std::optional<std::size_t> decompress(const Filter& filter, std::span<const std::byte> in,
                                        std::span<std::byte> out);

  std::array<Buffer, 2> buffers_;
  Buffer scan_lines_;
  std::shared_ptr<libdeflate_decompressor> inflater_;
  std::shared_ptr<ZSTD_DCtx_s> zstd_;
};

}  // namespace repdiff::hdf5
