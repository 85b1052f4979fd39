// What one pass over a variable with a scale_factor or an add_offset may hide.
#pragma once

#include "judge/variable.h"

namespace repdiff {

// Floats have the precision of what is stored, so they must pass without their offset too. All
// levels and times of packed integers share one step, and none may have moved by it.
void check_packing(Judgement& judgement, const Check& check, const Summary& summary,
                   const Remeasure& remeasure);

}  // namespace repdiff
