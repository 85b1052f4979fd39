// CDF-1, 2 and 5, straight from the file.
#pragma once

#include <memory>
#include <vector>

#include "formats/hdf5/object.h"
#include "formats/io/input_file.h"

namespace repdiff::netcdf {

std::vector<hdf5::Object> read_classic(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff::netcdf
