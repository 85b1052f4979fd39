// Signs that trusted runs show something other than noise.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "calibrate/resolution.h"

namespace repdiff {

// A variable that some member moves.
struct MovedVariable {
  // As series_text gives it.
  std::string name;
  std::vector<Step> steps;
  std::vector<Resolution> resolutions;
};

// Whether at some step all members differ from the reference in the same way, by more than
// `floors` times what rounding alone may do. Then the reference is the odd one out.
bool shares_offset(const MovedVariable& variable, double floors);

// The member, among three or more, that is far beyond the others in most variables.
std::optional<std::size_t> far_member(std::span<const MovedVariable> variables);

}  // namespace repdiff
