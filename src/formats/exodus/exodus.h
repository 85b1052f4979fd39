// Exodus II is NetCDF whose arrays are named by slot, as vals_elem_var2eb1 is, while tables say
// which field and which block each slot holds.
#pragma once

#include "dataset/dataset.h"

namespace repdiff {

// Names the arrays by field and ID, as in stress/block_10. Any other NetCDF file stays as it is,
// and so, with a note, does one whose tables do not fit its arrays.
Dataset with_exodus_names(Dataset netcdf);

}  // namespace repdiff
