// Reads arrays whose axes are not stored in row-major order, such as Fortran's.
#pragma once

#include <memory>

#include "formats/io/flat_cursor.h"

namespace repdiff {

std::unique_ptr<Cursor> open_transposed(ReadBytes read, const FlatLayout& layout);

// The chunk that makes for long reads of an array whose first axis is the fastest.
Shape column_chunk_shape(const Shape& shape, const Shape& strides);

}  // namespace repdiff
