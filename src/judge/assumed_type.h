// A --dtype for all files also covers headers, counts and names, whose changes would pass as noise
// in floats.
#pragma once

#include "dataset/reader.h"
#include "kernel/summary.h"
#include "model/result.h"

namespace repdiff {

// Fails a header record that differs at all. Throws Error for any other difference that has passed,
// but lies in what does not look like the assumed type.
void check_assumed_type(Judgement& judgement, const Operand& a, const Operand& b,
                        const Summary& summary);

// For one side alone, of which only a fingerprint will be left to compare. Throws Error if its ends
// do not look like the floats that it is assumed to hold.
void check_assumed_type(const Operand& side);

}  // namespace repdiff
