#include "execute/slices.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "judge/envelope.h"
#include "judge/values.h"
#include "model/text.h"

namespace repdiff {

std::optional<std::size_t> axis_named(const std::string& by, const Variable& variable) {
  if (by.empty() || variable.dtype == DType::text || variable.is_attribute) return std::nullopt;
  const auto named = std::ranges::find(variable.dimensions, by);
  if (named != variable.dimensions.end()) return named - variable.dimensions.begin();
  for (std::size_t axis = 0; axis < variable.shape.size(); ++axis) {
    if (by == std::to_string(axis)) return axis;
  }
  return std::nullopt;
}

Slice slice_of(Statistics numbers, const Extent& extent) {
  if (numbers.differing + numbers.mismatched + numbers.failing == 0) numbers.worst.reset();
  numbers.ulp_histogram.shrink_to_fit();
  return {std::move(numbers), extent};
}

void find_first_differing(Slices& slices) {
  const auto first = std::ranges::find_if(
      slices.all, [](const Slice& s) { return s.differing + s.mismatched > 0; });
  if (first != slices.all.end()) slices.first_differing = first - slices.all.begin();
}

SliceCollector::SliceCollector(const Rule& rule, const Shape& shape, std::size_t axis,
                               std::span<const Bounds> envelope)
    : rule_(rule),
      envelope_(envelope),
      axis_(axis),
      elements_each_(element_count(shape) / std::max<std::uint64_t>(shape[axis], 1)) {
  constexpr std::uint64_t kMaxSlices = std::uint64_t{1} << 24;
  if (shape[axis] > kMaxSlices) {
    throw Error(fmt::format("--by would make {}, and the limit is {}",
                            count_text(shape[axis], "slice"), count_text(kMaxSlices)));
  }
  slices_.all.resize(shape[axis]);
}

KernelConfig SliceCollector::config(std::uint64_t index) const {
  KernelConfig own = rule_.config;
  if (envelope_.size() > 1) own.limits.atol = envelope_[index].atol;
  return own;
}

void SliceCollector::add(std::uint64_t index, const Summary& part) {
  decltype(unfinished_)::node_type merged;
  if (part.count < elements_each_) {
    const std::lock_guard lock(mutex_);
    const auto [so_far, is_first] = unfinished_.try_emplace(index, part);
    if (!is_first) so_far->second.merge(part);
    if (so_far->second.count < elements_each_) return;
    merged = unfinished_.extract(so_far);
  }
  const Summary& whole = merged ? merged.mapped() : part;
  const Judgement judgement = judge(rule_, whole);
  slices_.all[index] = slice_of(judgement.statistics, extent_of(rule_, whole));
  if (judgement.passed()) return;
  const std::lock_guard lock(mutex_);
  slices_.first_failing = std::min(index, slices_.first_failing.value_or(index));
}

SliceParts SliceCollector::take_parts() {
  SliceParts parts{{}, std::exchange(unfinished_, {}), slices_.first_failing};
  for (std::uint64_t index = 0; index < slices_.all.size(); ++index) {
    Slice& slice = slices_.all[index];
    if (slice.count > 0) parts.finished.emplace_back(index, std::exchange(slice, {}));
  }
  return parts;
}

void SliceCollector::add(SliceParts&& parts) {
  for (auto& [index, slice] : parts.finished) slices_.all.at(index) = std::move(slice);
  for (const auto& [index, part] : parts.unfinished) add(index, part);
  if (const std::optional<std::uint64_t> index = parts.first_failing)
    slices_.first_failing = std::min(*index, slices_.first_failing.value_or(*index));
}

Slices SliceCollector::finish(std::string dimension, bool variable_failed) {
  slices_.dimension = std::move(dimension);
  find_first_differing(slices_);
  if (!variable_failed) slices_.first_failing.reset();
  return std::move(slices_);
}

}  // namespace repdiff
