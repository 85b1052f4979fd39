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

// On rel-diff.
double norm_limit(const Rule& rule);

// The conditions that need only norms, and the levels' sizes. Each is empty if it holds.
std::string norm_reason(const Rule& rule, const Statistics& numbers, double range);
std::string level_reason(const Rule& rule, const Profiles& profiles, std::uint64_t count);

// The least distance, as a power of two, by which a whole field may not have moved.
int first_suspect_octave(DType type);

// Whether the verdict hangs on where the differences lie, which only profiles can show.
bool is_in_doubt(const Rule& rule, const Summary& summary, const Statistics& statistics);

// Without profiles, a value that is far off fails if |d| exceeds Threshold::unit times 2 to this.
// Some values must be significant.
int excused_exponent(const Rule& rule, const Summary& summary);

}  // namespace repdiff
