// Reads the attributes of an HDF5 object into memory.
#pragma once

#include <vector>

#include "formats/hdf5/file.h"
#include "formats/hdf5/object.h"

namespace repdiff::hdf5 {

// By name. One that cannot be read has a variable with an error; most bookkeeping has only its
// name. Needs the LibraryLock.
std::vector<Attribute> read_attributes(const File& file, hid_t object);

}  // namespace repdiff::hdf5
