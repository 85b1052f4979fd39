// The HDF5 reader.
#pragma once

#include <memory>

#include "dataset/dataset.h"
#include "formats/hdf5/walk.h"
#include "formats/io/input_file.h"

namespace repdiff {

// By content alone, and cheaply. NetCDF-4 files are HDF5 files too.
bool is_hdf5(const InputFile& file);

// hdf5::walk, from its module.
hdf5::Tree walk_hdf5(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff
