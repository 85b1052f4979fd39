// The default rule for floats, as docs/verdicts.md states it.
#pragma once

#include "judge/conditions.h"
#include "model/envelope.h"

namespace repdiff {

// The range of the values is at least this many times their noise.
constexpr double kLeastContrast = 256;

// Without `profiles`, the noise is taken to be the same all over the array.
Finding check_floats(const Rule& rule, const Summary& summary, const Statistics& statistics,
                     const Profiles* profiles);

// Whether the verdict hangs on where the differences lie, which only profiles can show.
bool is_in_doubt(const Rule& rule, const Summary& summary, const Statistics& statistics);

// Without profiles, a value that is far off fails if |d| exceeds Threshold::unit times 2 to this.
// Some values must be significant.
int excused_exponent(const Rule& rule, const Summary& summary);

}  // namespace repdiff
