// What two sketches tell of A - B.
#pragma once

#include "model/result.h"
#include "model/sketch.h"

namespace repdiff {

// The greatest of many errors, in root mean squares.
constexpr double kGreatestOfMany = 3;

// `min_diff`, `max_diff` and `worst` are those that noise of this size would have, for learnt
// limits to go by.
Statistics estimate(const SketchPart& a, const SketchPart& b, DType type);
// Of all their values, and without any fill value. Exact where the hashes are equal.
Statistics estimate(const Sketch& a, const Sketch& b, DType type);

// The root mean squares of each level's values and differences.
Profiles estimate_profiles(const Sketch& a, const Sketch& b, const Shape& shape);

struct Outlier {
  // The least error in one value that would explain the sum that stands out; 0 if none does.
  double size = 0;
  // From which size on one would stand out.
  double threshold = 0;
};
Outlier estimate_outlier(const SketchPart& a, const SketchPart& b);

// (B - A) / A, if that is the same for all values; else 0.
double estimate_scaling(const SketchPart& a, const SketchPart& b);

}  // namespace repdiff
