// What a failure looks like, and what would accept it alone. It has no part in the verdict.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "repdiff/verdict.h"

namespace repdiff {

enum class Symptom : std::uint8_t {
  none,
  timing,
  date,
  bits,
  last_bits,
  negated,
  zeroed,
  scaled,
  biased,
  shifted,
  region,
  few_values,
  growth,
  jump,
  single_precision,
  half_precision,
  small_values,
  residual
};

struct Advice {
  // The patterns by which a policy names them. No file for a pipe.
  std::string file{};
  std::string variable{};
  // Whether options can say it without reaching other results. Else it takes a policy.
  bool as_options = false;
  // The one that fits best; `auto` where no limit is a sane answer.
  Tolerance limit{};
  // For what is no result: expressions for its lines, or else whether to exclude the variable.
  std::vector<std::string> ignore_lines{};
  bool excludes = false;
};

struct Diagnosis {
  Symptom symptom = Symptom::none;
  // Empty for none.
  std::string text{};
  // Whether the difference is so like the values themselves that no limit should accept it.
  bool is_gross = false;
  // Whether it may be noise, which only a trusted run can tell.
  bool is_in_doubt = false;
  Advice advice{};
};

}  // namespace repdiff
