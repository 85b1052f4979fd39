// The reader of Fortran records. An input is a whole file, read as each of a few types.
#include "formats/fortran/fortran.h"

#include "grib_input.h"
#include "read_all.h"

using namespace repdiff;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto file = fuzz::file_holding(data, size);
  for (const DType type : {DType::f32, DType::f64, DType::i16}) {
    fuzz::read_all([&] { return read_fortran(file, {Element::number(type)}).value_or(Dataset()); });
  }
  return 0;
}
