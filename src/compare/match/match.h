// Pairs the variables of two files.
#pragma once

#include <string>
#include <vector>

#include "compare/match/attributes.h"
#include "compare/scope/selection.h"
#include "formats/variable.h"

namespace repdiff {

// One side is null if only the other file has the variable.
struct Match {
  const Variable* a = nullptr;
  const Variable* b = nullptr;
  // The one that names the pair.
  const Variable* named = nullptr;
};

inline bool is_printed(const Contents& contents) {
  return !contents.variables.empty() && contents.variables.front().open_printed;
}

// The selected variables, in the order of the report. Throws Error if it is unclear what a bare
// array should be compared with.
std::vector<Match> match_variables(const Contents& a, const Contents& b, const Selection& selection,
                                   const ChosenAttributes& attributes = {});

// Those that a bare array could be compared with.
std::vector<const Variable*> candidates_for_bare(const Contents& contents,
                                                 const Selection& selection);

// One sentence, if the unmatched variables would all match but for a fact such as their date.
std::string explain_unmatched(const std::vector<Match>& matches);

}  // namespace repdiff
