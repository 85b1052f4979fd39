// Breaks an array down along one axis, in the same pass that measures the whole.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <mutex>

#include "execute/results.h"

namespace repdiff {

// Reduces the summary of a whole slice, which takes 5 KB, to what is kept of it.
using FinishSlice = std::function<Slice(const Summary&)>;

// Merges the parts of each slice, from any thread.
class SliceCollector {
 public:
  // Throws Error if there would be too many.
  SliceCollector(const Shape& shape, std::size_t axis, FinishSlice finish);

  void add(std::uint64_t index, const Summary& part);
  // What one process has gathered, for another to add.
  SliceParts take_parts();
  void add(SliceParts&& parts);
  std::vector<Slice> take() { return std::move(slices_); }

 private:
  FinishSlice finish_;
  std::uint64_t elements_each_;
  // Neighbouring slices are in different shards, so that threads seldom wait for each other.
  struct Shard {
    std::mutex mutex;
    std::map<std::uint64_t, Summary> unfinished;
  };
  std::array<Shard, 64> shards_;
  std::vector<Slice> slices_;
};

}  // namespace repdiff
