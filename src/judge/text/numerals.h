// What holds for printed numbers and words, beyond the rule for their values.
#pragma once

#include "array/reader.h"
#include "model/result.h"
#include "options/settings.h"
#include "plan/rule.h"

namespace repdiff {

// Both do nothing unless a side was printed, and both set the result's location.

// Revises a measured result: the last printed place excuses a decimal, and integers, words and
// stars must match even among decimals. The axis is that of the result's slices.
void review_printed(VariableResult& result, const Operand& a, const Operand& b, const Rule& rule,
                    std::optional<std::size_t> axis, const Resources& resources);

// For a pair that failed by its shapes or types: finds the line where they part.
void explain_printed_structure(VariableResult& result, const Operand& a, const Operand& b);

}  // namespace repdiff
