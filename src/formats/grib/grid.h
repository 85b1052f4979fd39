// A field's geometry, in terms that both editions share.
#pragma once

#include <string>

#include "dataset/dataset.h"
#include "formats/grib/field.h"

namespace repdiff::grib {

struct Grid {
  // Empty if only ecCodes can count the points, as on part of a reduced GRIB 1 grid.
  Shape shape;
  // Bytes that are not understood are included as hexadecimal text, so that different grids stay
  // different.
  Properties required_attributes;
};

Grid describe_grid(const Headers& headers);

// All the bytes that describe_grid looks at.
std::string grid_signature(const Headers& headers);

}  // namespace repdiff::grib
