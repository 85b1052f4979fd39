// NumPy saves a long double of 16 bytes as it lies in memory, and does not say in which format.
#pragma once

#include "formats/io/stored_array.h"

namespace repdiff::numpy {

// The array's element, x87 or IEEE binary128, as its values show. Throws Error if they fit both, or
// are POWER's pairs of doubles: the wrong reading would hide differences.
Element long_double_in(const StoredArray& array, const OpenBytes& bytes);

}  // namespace repdiff::numpy
