// Shapes, and rectangular parts of arrays. Order is always row-major.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace repdiff {

// Empty for a scalar.
using Shape = std::vector<std::uint64_t>;

constexpr std::size_t kMaxRank = 64;

// Throws Error past kMaxRank or 2^60 elements.
std::uint64_t element_count(const Shape& shape);

// The index along each axis of the element at `position`.
Shape unravel(std::uint64_t position, const Shape& shape);

// "6x8", or "scalar".
std::string shape_text(const Shape& shape);

// From "6x8" or "6,8". Nothing unless all lengths are 1 or more.
std::optional<Shape> shape_from(std::string_view text);

struct Box {
  Shape start;
  Shape count;

  static Box whole(const Shape& shape) { return {Shape(shape.size(), 0), shape}; }

  // Where this box's `nth` element lies in an array of `shape`.
  std::uint64_t position_in(const Shape& shape, std::uint64_t nth) const;
};

// Walks a box as runs of evenly spaced elements, given the array's stride along each axis in any
// unit. Axes that continue one another are fused, so that runs are as long as they can be.
class RunWalker {
 public:
  struct Run {
    std::uint64_t offset;
    std::uint64_t count;
  };

  RunWalker() = default;
  RunWalker(const Box& box, const Shape& strides);

  // The next run, cut off at `at_most` elements. The box must have elements left.
  Run next(std::uint64_t at_most);

  // The distance between neighbours within a run.
  std::uint64_t step() const { return axes_.front().stride; }

 private:
  struct Axis {
    std::uint64_t count;
    std::uint64_t stride;
    std::uint64_t at = 0;
  };
  std::vector<Axis> axes_;  // fastest first
  std::uint64_t offset_ = 0;
};

// The strides of a dense array whose elements are `element_size` apart.
Shape dense_strides(const Shape& shape, std::uint64_t element_size = 1);

}  // namespace repdiff
