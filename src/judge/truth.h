// Measures both sides against a result of higher precision. No verdict depends on that.
#pragma once

#include "array/reader.h"
#include "kernel/config.h"
#include "kernel/summary.h"
#include "model/result.h"

namespace repdiff {

// Throws Error unless the truth can stand beside this variable, with the hint if its shape differs.
void check_truth(const Operand& truth, const Variable& variable, std::string_view hint);

KernelConfig truth_config(const Variable& side, const Variable& truth);

// From the summaries of each side against the truth.
std::shared_ptr<const Truth> weigh_against_truth(const Summary& a, const Summary& b);

}  // namespace repdiff
