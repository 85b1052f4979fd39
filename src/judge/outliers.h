// --outliers.
#pragma once

#include "judge/variable.h"

namespace repdiff {

// Passes numbers that fail only by as many values as the criteria allow, if the rest pass without
// them. The statistics stay the real ones.
void allow_outliers(Judgement& judgement, const Check& check, const Summary& summary,
                    const Remeasure& remeasure);

}  // namespace repdiff
