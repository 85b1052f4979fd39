// A coordinate's tolerance stays well under its own spacing.
#pragma once

#include "dataset/reader.h"
#include "model/result.h"

namespace repdiff {

// Fails a measured coordinate that has moved by more than an eighth of a cell. Throws Error.
void check_spacing(VariableResult& result, const Operand& a, const Operand& b);

}  // namespace repdiff
