// A cursor over a field's values.
#pragma once

#include <memory>

#include "dataset/dataset.h"
#include "formats/grib/storage.h"

namespace repdiff::grib {

// All that is kept of a field once the file has been listed.
struct Source {
  std::shared_ptr<const InputFile> file;
  Field field;
  Shape shape;
  Storage storage;
};

std::unique_ptr<Cursor> open_field(std::shared_ptr<const Source> source);

// The bitmap and then the data, in pieces of bounded size.
std::uint64_t stored_pieces(const Storage& storage);

}  // namespace repdiff::grib
