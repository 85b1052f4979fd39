#include <algorithm>

#include "adapt/adapters.h"
#include "array/views.h"
#include "dataset/metadata.h"

namespace repdiff {
namespace {

// An array that has no such dimension, in a dataset that has none, goes by the `other` side's axes.
bool is_along(const std::string& dimension, std::size_t axis, const Variable& own,
              const Dataset& dataset, const Variable& other) {
  const auto is_named = [&](const Variable& v) {
    return axis < v.dimensions.size() && v.dimensions[axis] == dimension_meant(dimension, v);
  };
  return dimension == std::to_string(axis) || is_named(own) ||
         (!dataset.dimensions.contains(dimension_meant(dimension, other)) &&
          own.shape.size() == other.shape.size() && is_named(other));
}

// What the ranges leave of one side. Throws Error if that is nothing.
Box box_of(const Variable& own, const Dataset& dataset, const Variable& other,
           bool IndexRange::*side, const Scope& scope) {
  const std::vector<IndexRange>& ranges = scope.settings.ranges;
  Box box = Box::whole(own.shape);
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    for (std::size_t axis = 0; axis < own.shape.size() && ranges[i].*side; ++axis) {
      if (!is_along(ranges[i].dimension, axis, own, dataset, other)) continue;
      scope.usage.note_range(i);
      const auto [first, count] = ranges[i].within(box.count[axis]);
      if (count == 0) {
        throw Error(fmt::format("{}: --slice {} leaves nothing of a length of {}", dataset.label,
                                ranges[i].text, box.count[axis]));
      }
      box.start[axis] += first;
      box.count[axis] = count;
    }
  }
  return box;
}

const Variable* cut(Pair& pair, const Variable* variable, const Box& box) {
  if (box.count == variable->shape) return variable;
  LazyArray section = section_of(*variable, box, 0, box.count.size());
  // Chunks that start before a tile are decoded for its neighbour too, so tiles should span
  // several.
  constexpr std::uint64_t kChunksAlong = 8;
  constexpr std::uint64_t kLargeTile = std::uint64_t{1} << 22;
  Shape& chunk = section.chunk_shape;
  for (std::size_t axis = 0; axis < chunk.size(); ++axis)
    chunk[axis] = std::min(chunk[axis], box.count[axis]);
  for (std::size_t axis = chunk.size(); axis-- > 0;) {
    if (chunk[axis] == 0 || box.start[axis] % chunk[axis] == 0) continue;
    const std::uint64_t times = std::clamp<std::uint64_t>(
        kLargeTile / std::max<std::uint64_t>(element_count(chunk), 1), 1, kChunksAlong);
    chunk[axis] = std::min(chunk[axis] * times, box.count[axis]);
  }
  return pair.keep(variable->with(std::move(section)));
}

}  // namespace

std::uint64_t slice(Pair& pair, Match& match, const Scope& scope) {
  if (scope.settings.ranges.empty() || !match.is_readable() || match.named->is_attribute) return 0;
  const Variable& a = *match.a;
  const Variable& b = *match.b;
  try {
    const Box of_a = box_of(a, *pair.a, b, &IndexRange::of_a, scope);
    const Box of_b = box_of(b, *pair.b, a, &IndexRange::of_b, scope);
    if (match.has_truth())
      match.truth =
          cut(pair, match.truth, box_of(*match.truth, *pair.truth, a, &IndexRange::of_a, scope));
    match.a = cut(pair, match.a, of_a);
    match.b = cut(pair, match.b, of_b);
    if (match.a != &a) match.start = of_a.start;
    if (match.b != &b) match.start_in_b = of_b.start;
  } catch (const Error& error) {
    match.error = error.what();
  }
  return std::max(element_count(a.shape) - element_count(match.a->shape),
                  element_count(b.shape) - element_count(match.b->shape));
}

}  // namespace repdiff
