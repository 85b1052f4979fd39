// The wording of what would accept a failure.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/diagnosis.h"
#include "report/entries.h"

namespace repdiff {

struct Suggestion {
  // Empty if there is nothing to suggest.
  std::string sentence{};
  // Options, a command or lines of a policy.
  std::vector<std::string> to_paste{};
};

// Null unless its values fail.
const Diagnosis* diagnosis_of(const Entry& entry);

// Whether only a trusted run can tell it from noise.
bool is_in_doubt(const Entry& entry);
// Whether it looks like a timing or a date.
bool is_no_result(const Entry& entry);

// For the first of these failures of one file, or for all if they are timings and dates.
Suggestion advice_for(std::span<const Entry> entries);

// How to settle the doubts of the default rule about a file.
Suggestion settlement_for(const FileResult& file);

// "scaled"
std::string_view name_of(Symptom symptom);

}  // namespace repdiff
