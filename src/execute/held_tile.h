#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "array/buffer.h"
#include "model/box.h"

namespace repdiff {

// One side of a tile in memory, to be taken apart along any axis.
class HeldTile {
 public:
  HeldTile(const Shape& shape, std::size_t element_size);

  void append(const void* elements, std::size_t count);
  // Dense, and valid until the next call. All calls are for one axis, and in rising order.
  const void* slice(std::size_t axis, std::uint64_t index);

 private:
  void gather_group(std::size_t axis, std::uint64_t first);

  const Shape& shape_;
  Shape strides_;
  std::size_t element_size_;
  Buffer buffer_;
  std::span<std::byte> bytes_;
  std::size_t filled_ = 0;
  // Some neighbouring slices, one after another.
  Buffer gathered_;
  std::span<std::byte> group_;
  std::uint64_t first_in_group_ = 0;
};

}  // namespace repdiff
