// The tables that name an Exodus file's arrays. An input is a whole classic NetCDF file.
#include <cstdint>

#include "formats/netcdf/classic.h"
#include "formats/netcdf/netcdf.h"
#include "grib_input.h"
#include "read_all.h"

using namespace repdiff;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz::read_all([&] {
    const auto file = fuzz::file_holding(data, size);
    return netcdf::is_classic(*file) ? read_netcdf(file) : Dataset();
  });
}
