// The parsers of object headers and of trees of chunks. An input is a file that starts with a
// header; seed it with the tails of small HDF5 files.
#include <cstdlib>

#include "formats/hdf5/chunk_tree.h"
#include "grib_input.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace repdiff;
  const auto file = fuzz::file_holding(bytes, size);
  const auto header = hdf5::read_object_header(*file, 0);
  for (const Shape& chunk : {Shape{1}, Shape{2, 1}}) {
    const auto root = header ? hdf5::chunk_tree_root(*header, chunk) : std::nullopt;
    hdf5::ChunkTree tree(*file, root.value_or(0), chunk.size());
    if (tree.count() > size) std::abort();
    for (std::uint64_t start = 0; start < 8; ++start) {
      const auto location = tree.find(Shape(chunk.size(), start));
      if (location && (location->address > size || location->address + location->size > size))
        std::abort();
    }
  }
  return 0;
}
