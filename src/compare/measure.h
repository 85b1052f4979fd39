// Step 3: runs the tiles of a pair of variables on all threads, and merges what they find.
#pragma once

#include "compare/reader.h"
#include "compare/settings.h"
#include "compare/slices.h"
#include "kernel/summary.h"

namespace repdiff {

// For two variables of one shape. Of text, only the counts and the first difference are gathered.
// Throws the Error of the first tile that has one.
Summary measure(const Operand& a, const Operand& b, const Gauge& gauge, const Resources& resources,
                SliceCollector* slices = nullptr);

// The same for a variable against itself, which is read once.
Summary measure_alone(const Operand& operand, const Gauge& gauge, const Resources& resources);

// Whether equal stored bytes prove, without decoding, that the two are identical.
bool stored_alike(const Operand& a, const Operand& b);

}  // namespace repdiff
