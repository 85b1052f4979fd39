// Pairs the variables of two files.
#pragma once

#include <string>
#include <vector>

#include "adapt/attributes.h"
#include "dataset/dataset.h"
#include "options/selection.h"

namespace repdiff {

// One side is null if only the other file has the variable.
struct Match {
  const Variable* a = nullptr;
  const Variable* b = nullptr;
  // The one that names the pair.
  const Variable* named = nullptr;
};

// The selected variables, in the order of the report. Throws Error if it is unclear what a bare
// array should be compared with.
std::vector<Match> match_variables(const Dataset& a, const Dataset& b, const Selection& selection,
                                   const ChosenAttributes& attributes = {});

// Those that an unnamed array could be compared with.
std::vector<const Variable*> candidates_for_unnamed(const Dataset& dataset,
                                                    const Selection& selection);

// One sentence, if the unmatched variables would all match but for a fact such as their date.
std::string explain_unmatched(const std::vector<Match>& matches);

}  // namespace repdiff
