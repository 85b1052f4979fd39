// Two numbers that agree may still be printed one unit apart.
#pragma once

#include "array/reader.h"
#include "model/result.h"
#include "options/settings.h"

namespace repdiff {

// Judges again without the differences that A's last printed place excuses. The numbers stay the
// real ones. The axis is that of the result's slices.
void excuse_last_places(VariableResult& result, const Operand& a, const Operand& b,
                        const Tolerance& tolerance, std::optional<std::size_t> axis,
                        const Resources& resources);

// Passes decimals that are exactly --atol apart, although reading them has rounded them further.
void allow_decimal_rounding(VariableResult& result, const Tolerance& tolerance);

}  // namespace repdiff
