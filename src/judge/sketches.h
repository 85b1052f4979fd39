// The verdict on an array of which one side has only its sketch.
#pragma once

#include "judge/variable.h"

namespace repdiff {

// Fills in the judgement, the extent, and any slices along the dimension `by`.
void judge_sketches(VariableResult& result, const Check& check, const Sketch& a, const Sketch& b,
                    const std::string& by);

}  // namespace repdiff
