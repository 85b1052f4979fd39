// HDF5's shuffle filter stores the first bytes of all elements, then the second bytes, and so on.
#pragma once

#include <cstddef>

namespace repdiff::hdf5 {

// Reassembles `count` elements of `size` bytes, whose first bytes are at `planes` and whose further
// bytes lie `plane_size` apart.
void unshuffle(const std::byte* planes, std::size_t plane_size, std::size_t size, std::size_t count,
               std::byte* out);

}  // namespace repdiff::hdf5
