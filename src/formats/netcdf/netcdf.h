// The NetCDF reader.
#pragma once

#include <memory>

#include "dataset/dataset.h"
#include "formats/io/input_file.h"

namespace repdiff {

// By content alone, and cheaply. True for every HDF5 file as well: only its objects tell whether it
// is NetCDF-4, and they should be read once.
bool is_netcdf(const InputFile& file);

// For an HDF5 file that is not NetCDF-4, there are no masks and no packing.
Dataset read_netcdf(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff
