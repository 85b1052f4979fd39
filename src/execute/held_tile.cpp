#include "execute/held_tile.h"

#include <algorithm>
#include <cstring>

#include "array/transpose.h"

namespace repdiff {

HeldTile::HeldTile(const Shape& shape, std::size_t element_size)
    : shape_(shape),
      strides_(dense_strides(shape, element_size)),
      element_size_(element_size),
      bytes_(buffer_.take(element_count(shape) * element_size)) {}

void HeldTile::append(const void* elements, std::size_t count) {
  std::memcpy(&bytes_[filled_], elements, count * element_size_);
  filled_ += count * element_size_;
}

const void* HeldTile::slice(std::size_t axis, std::uint64_t index) {
  const std::size_t each = bytes_.size() / shape_[axis];
  if (each == strides_[axis]) return &bytes_[index * each];
  if ((index - first_in_group_) * each >= group_.size()) gather_group(axis, index);
  return &group_[(index - first_in_group_) * each];
}

// Slices that share cache lines are taken together.
void HeldTile::gather_group(std::size_t axis, std::uint64_t first) {
  constexpr std::size_t kBytesOfRow = 256;
  const std::size_t run = strides_[axis];
  const std::size_t period = run * shape_[axis];
  const std::size_t rows = bytes_.size() / period;
  const std::size_t slices =
      std::min<std::uint64_t>(1 + (kBytesOfRow - 1) / run, shape_[axis] - first);
  first_in_group_ = first;
  group_ = gathered_.take(slices * rows * run);
  transpose(&bytes_[first * run], {slices, rows}, {run, period}, run, group_.data());
}

}  // namespace repdiff
