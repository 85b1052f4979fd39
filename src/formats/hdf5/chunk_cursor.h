// Serves any box of a dataset's field from its chunks.
#pragma once

#include <memory>

#include "dataset/dataset.h"
#include "formats/hdf5/storage.h"

namespace repdiff::hdf5 {

// Its stored pieces are the chunks, in row-major order.
std::unique_ptr<Cursor> open_chunks(std::shared_ptr<const Storage> storage, const Field& field);

}  // namespace repdiff::hdf5
