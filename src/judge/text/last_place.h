// Two numbers that agree may still be printed one unit apart.
#pragma once

#include "judge/variable.h"

namespace repdiff {

// Judges again without the differences that A's last printed place excuses, unless they are
// biased. The numbers stay the real ones.
void excuse_last_places(VariableResult& result, const Check& check, const Remeasure& remeasure);

// Passes decimals that are exactly --atol apart, although reading them has rounded them further.
void allow_decimal_rounding(VariableResult& result, const Tolerance& tolerance);

}  // namespace repdiff
