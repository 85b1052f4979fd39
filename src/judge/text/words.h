// Shows where the words of two text files part.
#pragma once

#include "dataset/reader.h"
#include "model/result.h"

namespace repdiff {

// For two `words` variables that differ, in length or otherwise.
void explain_words(VariableResult& result, const Operand& a, const Operand& b);

}  // namespace repdiff
