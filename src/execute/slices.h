// Breaks a variable down along one axis, in the same pass that measures the whole.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "dataset/dataset.h"
#include "execute/results.h"
#include "kernel/summary.h"
#include "model/result.h"
#include "plan/rule.h"

namespace repdiff {

// The axis that `--by` means for this variable, if it has one.
std::optional<std::size_t> axis_named(const std::string& by, const Variable& variable);

Slice slice_of(Statistics numbers, const Extent& extent);

// Sets Slices::first_differing.
void find_first_differing(Slices& slices);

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
