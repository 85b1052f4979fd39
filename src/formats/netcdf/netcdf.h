// The NetCDF reader.
#pragma once

#include <memory>

#include "formats/io/input_file.h"
#include "formats/variable.h"

namespace repdiff {

// By content alone, and cheaply.
bool is_netcdf(const InputFile& file);

Contents read_netcdf(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff
