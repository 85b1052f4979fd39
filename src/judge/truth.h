// Measures both sides against a result of higher precision. No verdict depends on that.
#pragma once

#include "kernel/summary.h"
#include "model/result.h"

namespace repdiff {

// From the summaries of each side against the truth.
std::shared_ptr<const Truth> weigh_against_truth(const Summary& a, const Summary& b);

}  // namespace repdiff
