// The reported numbers, worked out with MPFR from their definitions. It shares no code with the
// kernel.
#pragma once

#include <span>
#include <string>

#include "kernel/samples.h"
#include "repdiff/verdict.h"

namespace repdiff::test {

// `failing` and `worst` are right under limits on values, the default float rule, or no limit at
// all.
Statistics reference_statistics(const Case& input);

double reference_sum(const Side& side, std::size_t count);
double reference_norm(const Side& side, std::size_t count);

// Every number in hexadecimal, so that equal texts mean equal bits.
std::string numbers_text(const Statistics& statistics);
std::string failures_text(const Statistics& statistics);

}  // namespace repdiff::test
