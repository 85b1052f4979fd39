// Values on a grid: packed or printed numbers, which rounding may leave a step apart.
#pragma once

#include <string>
#include <string_view>

#include "judge/conditions.h"

namespace repdiff {

// Values that cover fewer steps than this are changed by one step, and not just rounded.
constexpr double kFewestSteps = 16;

// Rounding goes up as often as down. Says why these differences do not; empty if they may.
// `noise` is the bias that arithmetic may have left before the rounding.
std::string bias_reason(const Statistics& differences, double step, std::string_view steps_name,
                        double noise = 0);

// The bias that single-precision arithmetic may leave. Some values must differ.
double bias_of_noise(const Summary& summary);

// AutoRule::packed.
Finding check_packed(const Rule& rule, const Summary& summary, const Statistics& statistics);

}  // namespace repdiff
