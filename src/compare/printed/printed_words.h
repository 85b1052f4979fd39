// Shows where the words of two text files part.
#pragma once

#include "compare/scope/selection.h"
#include "compare/tiles/reader.h"
#include "model/result.h"

namespace repdiff {

inline bool is_words(const Variable& variable) {
  return variable.is_attribute && variable.open_printed;
}

// An array has no words. Throws Error if the file has a line of nothing else, such as "ERROR".
void check_words_beside_array(const std::string& file_name, const Contents& contents,
                              const Selection& selection);

// For two `words` variables that differ, in length or otherwise.
void explain_words(VariableResult& result, const Operand& a, const Operand& b);

}  // namespace repdiff
