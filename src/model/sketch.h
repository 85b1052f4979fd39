// What a fingerprint keeps of an array. Each value, times a pseudo-random weight of ±[1, 2), is
// added to one of a few sums. So the difference of two sketches is the sketch of A - B.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/box.h"
#include "model/envelope.h"

namespace repdiff {

constexpr std::size_t kSketchSums = 64;
constexpr std::size_t kLevelSums = 8;
constexpr double kHugeUnit = 0x1p200;
// The mean square of the weights.
constexpr double kWeightPower = 7.0 / 3;

// An error in one value may be this many times its estimate, if its weight is small.
constexpr double kMostUnderestimate = 1.6;

// Of some finite values.
struct SketchPart {
  std::uint64_t count = 0;
  Interval values{};
  double norm = 0;
  std::vector<double> sums{};
};

// An axis along which each `width` indices, a level, have a small sketch of their own.
struct SketchAxis {
  std::size_t axis = 0;
  std::uint64_t width = 1;
  std::uint64_t levels = 0;
};

// The leading axes of an array of this shape. The format of fingerprints depends on it.
std::vector<SketchAxis> sketch_axes(const Shape& shape);

struct Sketch {
  // Of all elements and their positions.
  std::array<std::uint64_t, 2> hash{};
  // Of where there are NaNs or masks, and infinities.
  std::uint64_t mask_hash = 0;
  // Whether any of those is not masked.
  bool has_non_finite = false;
  // Whether all values are whole numbers that the type could hold with a fraction.
  bool is_whole = false;
  // Values from kLeastFillValue up would swamp the others, and so are apart, in a smaller unit.
  SketchPart ordinary{};
  // Its `values` are the range of their magnitudes.
  SketchPart huge{};
  std::uint64_t huge_hash = 0;
  // If an extreme looks like a fill value, the norm of the other values.
  std::optional<double> norm_without_fill{};
  // Only of packed values.
  std::optional<double> mean{};
  // For each of sketch_axes().
  std::vector<std::vector<SketchPart>> levels{};
};

}  // namespace repdiff
