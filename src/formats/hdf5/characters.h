// NetCDF keeps strings as arrays of characters.
#pragma once

#include "dataset/dataset.h"

namespace repdiff::hdf5 {

// Turns a variable of u8 into one of text, with a string for each row along its last axis. Trailing
// NULs are padding.
void join_characters(Variable& variable);

}  // namespace repdiff::hdf5
