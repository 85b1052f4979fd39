// A bare --dtype also covers headers, counts and names, whose changes would pass as noise in
// floats.
#pragma once

#include "array/reader.h"
#include "kernel/config.h"
#include "kernel/summary.h"
#include "model/result.h"

namespace repdiff {

// Has the kernel count the pairs that are not subnormal, if the types are assumed.
void watch_subnormals(KernelConfig& config, const Variable& a, const Variable& b);

// Fails a header record that differs at all. Throws Error for any other difference that has passed,
// but lies in what does not look like the assumed type.
void check_assumed_type(Judgement& judgement, const Operand& a, const Operand& b,
                        const Summary& summary);

}  // namespace repdiff
