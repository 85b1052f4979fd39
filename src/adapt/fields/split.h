// Makes a file of arrays comparable with a file of fields. Call these before renaming variables.
#pragma once

#include "dataset/dataset.h"
#include "options/settings.h"

namespace repdiff {

inline bool holds_fields(const Dataset& dataset) {
  return !dataset.variables.empty() && dataset.variables.front().describe_field;
}

// Cuts each array that is named like some fields into planes. A plane that pairs with a field takes
// that field's name, key and required attributes, and the array's name selects both. What is
// ambiguous or cannot be checked becomes a variable with an error.
void cut_into_planes(Dataset& arrays, Dataset& fields, const Settings& settings);

// Replaces the fields by arrays like those for which they have every plane.
void join_into_arrays(Dataset& fields, const Dataset& arrays, const Settings& settings);

}  // namespace repdiff
