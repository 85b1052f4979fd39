// The conditions of each rule, checked on a summary.
#pragma once

#include <cstdint>
#include <string>

#include "kernel/summary.h"
#include "model/envelope.h"
#include "plan/rule.h"

namespace repdiff {

struct Finding {
  // The first condition that fails; empty if all hold.
  std::string reason{};
  // Where that shows best.
  ArgmaxKind evidence = kGreatestDiff;
  // The values beyond the limit on single values, and the argmax of the greatest |d| among them.
  std::uint64_t failing = 0;
  ArgmaxKind worst = kGreatestDiff;
  std::uint64_t excused = 0;
};

// "3 values differ", "1 value differs"
std::string values_differ(std::uint64_t count);
// Empty if it is within the limit.
std::string rel_diff_reason(double rel_diff, double limit);
std::string whole_numbers_reason(const Summary& summary);

// "3 values differ" and `how`; nothing if there are none.
Finding too_far(std::uint64_t count, ArgmaxKind worst, const std::string& how);

// The limits that the user gave.
Finding check_limits(const Rule& rule, const Summary& summary, const Statistics& statistics);

// The binary exponent of the differing values' typical size. Some must be significant.
int typical_exponent(const Summary& summary);

// Rule::automatic.
Finding check_auto(const Rule& rule, const Summary& summary, const Statistics& statistics,
                   const Profiles* profiles);

}  // namespace repdiff
