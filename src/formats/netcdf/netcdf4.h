// NetCDF-4 is HDF5 with conventions. The HDF5 reader supplies values and attributes, those that
// NetCDF-C silently omits too; NetCDF-C is the authority on names and dimensions.
#pragma once

#include "formats/hdf5/walk.h"
#include "formats/io/input_file.h"

namespace repdiff::netcdf {

bool is_netcdf4(const hdf5::Tree& tree);

void read_netcdf4(const InputFile& file, hdf5::Tree& tree);

}  // namespace repdiff::netcdf
