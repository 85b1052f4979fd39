// CDF-1, 2 and 5, straight from the file.
#pragma once

#include <memory>
#include <vector>

#include "formats/hdf5/walk.h"
#include "formats/io/input_file.h"

namespace repdiff::netcdf {

hdf5::Tree read_classic(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff::netcdf
