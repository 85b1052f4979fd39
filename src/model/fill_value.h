// Recognises the values that stand for no value in files that do not declare them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace repdiff {

// Nothing real is this large.
constexpr double kLeastFillValue = 0x1p63;
// A whole number that is this many times the values that differ is probably none of their kind.
constexpr double kFillValueContrast = 64;

// One that is large enough, or as usual as -9999.
inline bool is_fill_value(double value) {
  const double size = std::fabs(value);
  constexpr std::array kUsual = {999.0,   999.9,   999.99,   999.999, 9999.0,  9999.9, 9999.99,
                                 99999.0, 99999.9, 999999.0, 32767.0, 32768.0, 1e10};
  return size >= kLeastFillValue || std::ranges::any_of(kUsual, [&](double usual) {
           return std::fabs(size - usual) <= usual * 0x1p-24;
         });
}

// Whether an extreme is a fill value, given the size of the values that differ.
inline bool is_fill_beside(double differing, double extreme) {
  const double size = std::fabs(extreme);
  return (is_fill_value(extreme) && size > differing) ||
         (size == std::rint(size) && size > std::max(999.0, kFillValueContrast * differing));
}

}  // namespace repdiff
