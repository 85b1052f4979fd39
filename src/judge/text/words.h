// Shows where the words of two text files part.
#pragma once

#include "array/reader.h"
#include "model/result.h"
#include "options/selection.h"

namespace repdiff {

inline bool is_words(const Variable& variable) {
  return variable.is_attribute && variable.open_text;
}

// An array has no words. Throws Error if the file has a line of nothing else, such as "ERROR".
void check_words_beside_array(const std::string& file_name, const Dataset& dataset,
                              const Selection& selection);

// For two `words` variables that differ, in length or otherwise.
void explain_words(VariableResult& result, const Operand& a, const Operand& b);

}  // namespace repdiff
