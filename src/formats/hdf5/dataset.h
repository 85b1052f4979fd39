// A dataset as variables.
#pragma once

#include "formats/hdf5/object.h"
#include "formats/hdf5/storage.h"

namespace repdiff::hdf5 {

// Gives `object` a variable for each field of the dataset.
void add_variables(Storage storage, Object& object);

}  // namespace repdiff::hdf5
