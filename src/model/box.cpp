#include "model/box.h"

#include <algorithm>
#include <charconv>

#include "model/error.h"
#include "model/text.h"

namespace repdiff {

std::uint64_t element_count(const Shape& shape) {
  if (shape.size() > kMaxRank) throw Error("more than 64 dimensions");
  if (std::find(shape.begin(), shape.end(), 0) != shape.end()) return 0;
  std::uint64_t count = 1;
  for (const std::uint64_t length : shape) {
    if (__builtin_mul_overflow(count, length, &count) || count > std::uint64_t{1} << 60) {
      throw Error("shape " + shape_text(shape) + " has more than 2^60 elements");
    }
  }
  return count;
}

Shape unravel(std::uint64_t position, const Shape& shape) {
  Shape index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    index[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return index;
}

std::optional<Shape> shape_from(std::string_view text) {
  Shape shape;
  std::string lengths(text);
  std::ranges::replace(lengths, 'x', ',');
  for (const std::string_view part : split(lengths, ',')) {
    const char* end = part.data() + part.size();
    if (std::from_chars(part.data(), end, shape.emplace_back()).ptr != end || shape.back() == 0)
      return std::nullopt;
  }
  return shape;
}

std::string shape_text(const Shape& shape) {
  std::string text;
  for (const std::uint64_t length : shape) {
    if (!text.empty()) text += 'x';
    text += std::to_string(length);
  }
  return text.empty() ? "scalar" : text;
}

std::uint64_t Box::position_in(const Shape& shape, std::uint64_t nth) const {
  const Shape within = unravel(nth, count);
  std::uint64_t position = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    position = position * shape[axis] + start[axis] + within[axis];
  }
  return position;
}

RunWalker::RunWalker(const Box& box, const Shape& strides) {
  for (std::size_t axis = strides.size(); axis-- > 0;) {
    offset_ += box.start[axis] * strides[axis];
    if (box.count[axis] == 1) continue;
    if (!axes_.empty() && axes_.back().count * axes_.back().stride == strides[axis]) {
      axes_.back().count *= box.count[axis];
    } else {
      axes_.push_back({box.count[axis], strides[axis]});
    }
  }
  if (axes_.empty()) axes_.push_back({1, strides.empty() ? 1 : strides.back()});
}

RunWalker::Run RunWalker::next(std::uint64_t at_most) {
  const Run run{offset_, std::min(at_most, axes_.front().count - axes_.front().at)};
  std::uint64_t advance = run.count;
  for (Axis& axis : axes_) {
    axis.at += advance;
    offset_ += advance * axis.stride;
    if (axis.at < axis.count) break;
    axis.at = 0;
    offset_ -= axis.count * axis.stride;
    advance = 1;
  }
  return run;
}

Shape dense_strides(const Shape& shape, std::uint64_t element_size) {
  Shape strides(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = element_size;
    element_size *= shape[axis];
  }
  return strides;
}

}  // namespace repdiff
