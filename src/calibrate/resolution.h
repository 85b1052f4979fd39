// The two ends of the scale on which a difference means something: what storing the values may add
// to it, and the size of the field.
#pragma once

#include <span>
#include <vector>

#include "calibrate/steps.h"
#include "model/fill_value.h"

namespace repdiff {

struct Resolution {
  // No limit is tighter than these: a stored value's last digit can flip in any run, even if it did
  // in no member.
  double greatest = 0;
  double rms = 0;
  // The same for values of any size: the greater of `absolute`, and `relative` times that size.
  double absolute = 0;
  double relative = 0;
  // How far the values are from one another.
  double size = 0;
  double magnitude = 0;
};

// For each step of a variable.
std::vector<Resolution> resolutions_of(std::span<const Step> steps);

}  // namespace repdiff
