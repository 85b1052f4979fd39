// What NetCDF-C says about the structure of a NetCDF-4 file.
#pragma once

#include <vector>

#include "formats/io/input_file.h"
#include "formats/netcdf/declarations.h"

namespace repdiff::netcdf {

// The variables of all groups. Throws Error.
std::vector<Declaration> ask_library(const InputFile& file);

}  // namespace repdiff::netcdf
