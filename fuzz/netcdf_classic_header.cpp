// The parser of classic NetCDF headers. An input is a whole file.
#include <cstdint>
#include <cstdlib>

#include "formats/netcdf/classic_header.h"
#include "model/error.h"

using namespace repdiff;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view file(reinterpret_cast<const char*>(data), size);
  const auto read = [&](std::uint64_t offset, std::size_t count) {
    return std::string(file.substr(offset, count));
  };
  try {
    // The last element of whatever is accepted lies inside the file.
    for (const netcdf::ClassicVariable& variable :
         netcdf::parse_classic_header(read, size).variables) {
      const std::uint64_t count = element_count(variable.shape);
      if (count == 0) continue;
      const Box last{unravel(count - 1, variable.shape), Shape(variable.shape.size(), 1)};
      const std::uint64_t offset =
          variable.layout.offset + RunWalker(last, variable.layout.strides).next(1).offset;
      if (count > size || offset + variable.layout.element_size > size) std::abort();
    }
  } catch (const Error&) {
    // Refusing is a right answer.
  }
  return 0;
}
