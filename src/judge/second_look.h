// Judges the numbers of two arrays, and reads them again where their summary leaves a doubt.
#pragma once

#include "judge/variable.h"

namespace repdiff {

// As judge(), for the summary of these two.
Judgement judge_arrays(const Rule& rule, const Operand& a, const Operand& b, const Summary& summary,
                       const Remeasure& remeasure);

}  // namespace repdiff
