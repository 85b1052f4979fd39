// The readers of legacy and XML VTK. An input is a whole file of either kind.
#include "dataset/cells.h"
#include "formats/vtk/reader.h"
#include "grib_input.h"
#include "read_all.h"

using namespace repdiff;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto file = fuzz::file_holding(data, size);
  return fuzz::read_all([&] {
    // At this depth, no piece is opened.
    Dataset dataset = vtk::read(file, vtk::kMaxLists);
    for (const Variable& variable : dataset.variables) {
      if (variable.open_text) fuzz::read_variable(as_text(variable));
    }
    return dataset;
  });
}
