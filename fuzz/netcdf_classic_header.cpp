// The parser of classic NetCDF headers. An input is a whole file.
#include <cstdint>
#include <cstdlib>

#include "formats/netcdf/classic.h"
#include "grib_input.h"
#include "model/error.h"

using namespace repdiff;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  hdf5::Tree tree;
  try {
    tree = netcdf::read_classic(fuzz::file_holding(data, size));
  } catch (const Error&) {
    // Refusing is a right answer.
  }
  // The last element of whatever is accepted lies inside the file, or else reading it throws.
  for (const hdf5::Object& object : tree.objects) {
    for (const Variable& variable : object.variables) {
      const std::uint64_t count = element_count(variable.shape);
      if (count > size) std::abort();
      if (count == 0) continue;
      const auto cursor = variable.open();
      cursor->load({unravel(count - 1, variable.shape), Shape(variable.shape.size(), 1)});
      cursor->next(1);
    }
  }
  return 0;
}
