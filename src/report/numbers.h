// The numbers of a variable or a slice, under the names that JSON and CSV give them.
#pragma once

#include "repdiff/verdict.h"

namespace repdiff {

// Each calls visit(name, number).

void for_each_count(const Statistics& numbers, auto visit) {
  visit("compared", numbers.compared);
  visit("differing", numbers.differing);
  visit("mismatched", numbers.mismatched);
  visit("failing", numbers.failing);
}

// Text has none of these.
void for_each_measure(const Statistics& numbers, auto visit) {
  visit("min_diff", numbers.min_diff);
  visit("max_diff", numbers.max_diff);
  visit("mean_diff", numbers.mean_diff);
  visit("rms_diff", numbers.rms_diff);
  visit("norm_diff", numbers.norm_diff);
  visit("norm_sum", numbers.norm_sum);
  visit("rel_diff", numbers.rel_diff);
  visit("max_rel", numbers.max_rel);
  visit("max_ulp", numbers.max_ulp);
}

}  // namespace repdiff
