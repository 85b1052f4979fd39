// A NetCDF-4 variable may be stored shorter than its unlimited dimensions are.
#pragma once

#include <cstdint>

#include "dataset/dataset.h"

namespace repdiff::netcdf {

// Extends `variable` to `shape` with elements of the bits `fill`, or with `fill_text`.
void pad(Variable& variable, const Shape& shape, std::uint64_t fill, std::string fill_text);

}  // namespace repdiff::netcdf
