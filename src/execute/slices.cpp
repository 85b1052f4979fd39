#include "execute/slices.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/error.h"
#include "model/text.h"

namespace repdiff {

SliceCollector::SliceCollector(const Shape& shape, std::size_t axis, FinishSlice finish)
    : finish_(std::move(finish)),
      elements_each_(element_count(shape) / std::max<std::uint64_t>(shape[axis], 1)) {
  constexpr std::uint64_t kMaxSlices = std::uint64_t{1} << 24;
  if (shape[axis] > kMaxSlices) {
    throw Error(fmt::format("--by would make {}, and the limit is {}",
                            count_text(shape[axis], "slice"), count_text(kMaxSlices)));
  }
  slices_.resize(shape[axis]);
}

void SliceCollector::add(std::uint64_t index, const Summary& part) {
  decltype(Shard::unfinished)::node_type merged;
  if (part.count < elements_each_) {
    auto& [mutex, unfinished] = shards_[index % shards_.size()];
    const std::lock_guard lock(mutex);
    const auto [so_far, is_first] = unfinished.try_emplace(index, part);
    if (!is_first) so_far->second.merge(part);
    if (so_far->second.count < elements_each_) return;
    merged = unfinished.extract(so_far);
  }
  slices_[index] = finish_(merged ? merged.mapped() : part);
}

SliceParts SliceCollector::take_parts() {
  SliceParts parts;
  for (Shard& shard : shards_) parts.unfinished.merge(shard.unfinished);
  for (std::uint64_t index = 0; index < slices_.size(); ++index) {
    if (slices_[index].count > 0)
      parts.finished.emplace_back(index, std::exchange(slices_[index], {}));
  }
  return parts;
}

void SliceCollector::add(SliceParts&& parts) {
  for (auto& [index, slice] : parts.finished) slices_.at(index) = std::move(slice);
  for (const auto& [index, part] : parts.unfinished) add(index, part);
}

}  // namespace repdiff
