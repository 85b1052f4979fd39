// What the user says about how files are to be read.
#pragma once

#include <string>
#include <vector>

#include "formats/raw/raw.h"

namespace repdiff {

struct ReadOptions {
  RawLayout raw{};
  // Lines of text that match one of these are left out.
  std::vector<std::string> ignore_lines{};
  // If there are any, so are the lines that match none of these.
  std::vector<std::string> only_lines{};
  // Whether decimals keep the digits that f64 would lose, as those of a true result must.
  bool keeps_digits = false;
};

// Throws Error for a pattern that is malformed or empty.
void check_line_patterns(const ReadOptions& options);

}  // namespace repdiff
