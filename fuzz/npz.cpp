// The reader of NumPy's archives. An input is a whole file.
#include "formats/numpy/numpy.h"

#include "grib_input.h"
#include "read_all.h"

using namespace repdiff;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz::read_all([&] { return read_npz(fuzz::file_holding(data, size), {}); });
}
