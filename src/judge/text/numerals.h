// What holds for printed numbers and words, beyond the rule for their values. Neither function does
// anything unless a side is textual, and both set the result's location.
#pragma once

#include "judge/variable.h"

namespace repdiff {

// For a result whose values have been judged: the last printed place excuses a decimal, and
// integers, words and stars must match even among decimals.
void judge_numerals(VariableResult& result, const Check& check, const Remeasure& remeasure);

// For a match that failed by its shapes or types: finds the line where they part.
void explain_textual_mismatch(VariableResult& result, const Operand& a, const Operand& b);

}  // namespace repdiff
