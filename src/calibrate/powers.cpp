#include "calibrate/powers.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>
#include <string>

namespace repdiff {

double log_of(double x) {
  int exponent = 0;
  const double fraction = std::frexp(x, &exponent);
  const double ratio = (fraction - 1) / (fraction + 1);
  double series = 0;
  for (int odd = 27; odd > 0; odd -= 2) series = series * ratio * ratio + 1.0 / odd;
  return 2 * ratio * series + exponent * std::numbers::ln2;
}

double exp_of(double x) {
  x = std::clamp(x, -800.0, 800.0);
  const double octaves = std::floor(x / std::numbers::ln2);
  const double rest = x - octaves * std::numbers::ln2;
  double series = 1;
  for (int term = 14; term > 0; --term) series = 1 + series * rest / term;
  return std::ldexp(series, static_cast<int>(octaves));
}

double power_of_ten(int exponent) {
  const std::string text = "1e" + std::to_string(exponent);
  double power = exponent < 0 ? 0 : HUGE_VAL;
  std::from_chars(text.data(), text.data() + text.size(), power);
  return power;
}

}  // namespace repdiff
