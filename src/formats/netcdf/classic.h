// CDF-1, 2 and 5, straight from the file. NetCDF-C does not say where the data is, and reads
// plausible values from beyond the end of a truncated file.
#pragma once

#include <memory>

#include "formats/hdf5/walk.h"
#include "formats/io/input_file.h"

namespace repdiff::netcdf {

bool is_classic(const InputFile& file);

// Throws Error unless the header is sound and every variable lies inside the file. The tree ends
// with what is declared; a writer that did not close the file leaves further records.
hdf5::Tree read_classic(const std::shared_ptr<const InputFile>& file);

}  // namespace repdiff::netcdf
