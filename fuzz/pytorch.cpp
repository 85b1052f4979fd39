// The reader of what torch.save writes. An input is a whole file.
#include "formats/pytorch/pytorch.h"

#include "grib_input.h"
#include "read_all.h"

using namespace repdiff;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz::read_all([&] { return read_pytorch(fuzz::file_holding(data, size)); });
}
