// Checks an array's latitudes and longitudes against a field's, point by point.
#pragma once

#include <cstdint>
#include <string>

#include "dataset/fields.h"

namespace repdiff {

// How to read a plane so that its points come in the field's order.
struct Alignment {
  bool reverses_rows = false;
  // The column that comes first, with those before it wrapped around.
  std::uint64_t first_column = 0;

  bool is_plain() const { return !reverses_rows && first_column == 0; }
};

struct GridCheck {
  Alignment alignment;
  // The first point whose coordinates differ, in a few words; empty if there is none.
  std::string difference;
};

// `index` must have latitudes and longitudes, and `shape` is that of its planes. Throws Error.
GridCheck check_grid(const Points& field, const Shape& shape, const PlaneIndex& index);

}  // namespace repdiff
