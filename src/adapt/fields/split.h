// Lets a file of arrays meet a file of fields. Both come before any renaming.
#pragma once

#include "dataset/dataset.h"
#include "options/settings.h"

namespace repdiff {

inline bool holds_fields(const Dataset& dataset) {
  return !dataset.variables.empty() && dataset.variables.front().describe_field;
}

// Cuts each array of a field's quantity into planes. A plane that lies where a field does takes
// that field's name, key and meaning, and both answer to the array's name as well. What cannot be
// placed or checked becomes a variable with an error.
void cut_into_planes(Dataset& arrays, Dataset& fields, const Settings& settings);

// Replaces the fields by arrays like those for which they have every plane.
void join_into_arrays(Dataset& fields, const Dataset& arrays, const Settings& settings);

}  // namespace repdiff
