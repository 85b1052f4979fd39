#include "model/sketch.h"

#include <algorithm>

namespace repdiff {

std::vector<SketchAxis> sketch_axes(const Shape& shape) {
  // No model has more levels than this. A longer axis is seen in a few bins.
  constexpr std::uint64_t kMostLevels = 256;
  constexpr std::uint64_t kBinsOfLongAxis = 32;
  constexpr std::size_t kMostAxes = 3;
  // Fewer values take less room than their sketch.
  constexpr std::uint64_t kFewestValues = 16;
  const std::uint64_t count = element_count(shape);
  std::vector<std::size_t> leading;
  for (std::size_t axis = 0; axis < shape.size() && count > 0; ++axis) {
    if (shape[axis] > 1) leading.push_back(axis);
  }
  // The last two are a grid's, unless there are no others and the first is short.
  const bool has_rows = leading.size() == 2 && shape[leading.front()] <= kMostLevels;
  leading.resize(has_rows ? 1 : std::min(std::max<std::size_t>(leading.size(), 2) - 2, kMostAxes));
  std::vector<SketchAxis> axes;
  for (const std::size_t axis : leading) {
    const std::uint64_t length = shape[axis];
    const std::uint64_t width =
        std::max(length <= kMostLevels ? 1 : (length - 1) / kBinsOfLongAxis + 1,
                 (kFewestValues - 1) / (count / length) + 1);
    if (width < length) axes.push_back({axis, width, (length - 1) / width + 1});
  }
  return axes;
}

}  // namespace repdiff
