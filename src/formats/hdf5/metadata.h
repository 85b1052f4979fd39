// Sorts attributes into required ones, results, encoding and provenance, for HDF5 and NetCDF.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/hdf5/object.h"

namespace repdiff::hdf5 {

// Whether an attribute serves only the libraries themselves.
bool is_bookkeeping(std::string_view name);

bool is_dimension_scale(const Object& object);

Dataset assemble(std::string format, std::vector<Object> objects, std::uint64_t file_size);

}  // namespace repdiff::hdf5
