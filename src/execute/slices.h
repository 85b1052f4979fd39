// Breaks a variable down along one axis, in the same pass that measures the whole.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "dataset/dataset.h"
#include "execute/results.h"
#include "formats/io/buffer.h"
#include "kernel/summary.h"
#include "model/result.h"
#include "plan/rule.h"

namespace repdiff {

// The axis that `--by` means for this variable, if it has one.
std::optional<std::size_t> axis_named(const std::string& by, const Variable& variable);

Slice slice_of(Statistics numbers, const Extent& extent);

// Sets Slices::first_differing.
void find_first_differing(Slices& slices);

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

// Merges the parts of each slice, from any thread, and keeps only its numbers once it is whole.
class SliceCollector {
 public:
  // Throws Error if there would be too many.
  SliceCollector(const Rule& rule, const Shape& shape, std::size_t axis,
                 std::span<const Bounds> envelope);

  std::size_t axis() const { return axis_; }
  // The rule's, with the slice's own limit if the envelope has one for each.
  KernelConfig config(std::uint64_t index) const;
  void add(std::uint64_t index, const Summary& part);
  // What one process has gathered, for another to add.
  SliceParts take_parts();
  void add(SliceParts&& parts);

  Slices finish(std::string dimension, bool variable_failed);

 private:
  const Rule& rule_;
  std::span<const Bounds> envelope_;
  std::size_t axis_;
  std::uint64_t elements_each_;
  std::mutex mutex_;
  std::map<std::uint64_t, Summary> unfinished_;
  Slices slices_;
};

}  // namespace repdiff
