// Reads the attributes of an HDF5 object into memory.
#pragma once

#include <vector>

#include "formats/hdf5/file.h"
#include "formats/hdf5/object.h"

namespace repdiff::hdf5 {

// Sorted by name. An attribute that cannot be read has a variable with an error, and most
// bookkeeping attributes have only their name. Needs the LibraryLock.
std::vector<Attribute> read_attributes(const File& file, hid_t object);

}  // namespace repdiff::hdf5
