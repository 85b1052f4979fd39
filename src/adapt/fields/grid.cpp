#include "adapt/fields/grid.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "formats/io/memory_variable.h"

namespace repdiff {
namespace {

struct Degrees {
  std::vector<double> values;
  std::uint64_t row_stride;
  std::uint64_t column_stride;

  double at(std::uint64_t row, std::uint64_t column) const {
    return values[row * row_stride + column * column_stride];
  }
};

// The latitudes and the longitudes. A plane of one axis is a single row.
std::array<Degrees, 2> degrees_of(const PlaneIndex& index, const Shape& shape) {
  const auto read = [&](const Coordinate& coordinate) -> Degrees {
    const Shape& strides = coordinate.strides;
    return {all_numbers(*coordinate.variable), shape.size() == 1 ? 0 : strides[strides.size() - 2],
            strides.back()};
  };
  if (index.row_lengths == nullptr) return {read(index.latitude), read(index.longitude)};
  const std::vector<double> rows = all_numbers(*index.latitude.variable);
  const std::vector<double> lengths = all_numbers(*index.row_lengths);
  Degrees latitudes{{}, shape.back(), 1};
  Degrees longitudes = latitudes;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::uint64_t i = 0; i < static_cast<std::uint64_t>(lengths[row]); ++i) {
      latitudes.values.push_back(rows[row]);
      longitudes.values.push_back(360 * static_cast<double>(i) / lengths[row]);
    }
  }
  return {std::move(latitudes), std::move(longitudes)};
}

}  // namespace

GridCheck check_grid(const Points& field, const Shape& shape, const PlaneIndex& index) {
  const std::array<Degrees, 2> degrees = degrees_of(index, shape);
  const Degrees& latitudes = degrees[0];
  const Degrees& longitudes = degrees[1];
  const std::uint64_t columns = shape.back();
  const std::uint64_t rows = element_count(shape) / columns;
  const auto agree = [&](double x, double y) {
    return std::abs(x - y) <= field.precision ||
           std::abs(std::remainder(x - y, 360)) <= field.precision;
  };
  const auto difference_with = [&](const Alignment& alignment) -> std::string {
    for (std::uint64_t row = 0, point = 0; row < rows; ++row) {
      const std::uint64_t i = alignment.reverses_rows ? rows - 1 - row : row;
      for (std::uint64_t n = 0, j = alignment.first_column; n < columns; ++n, ++j, ++point) {
        if (j == columns) j = 0;
        const auto describe = [&](const char* what, double found, double expected) {
          return fmt::format("{} {:.7g}, not {:.7g}, at [{}]", what, found, expected,
                             fmt::join(unravel(point, shape), ", "));
        };
        if (!agree(latitudes.at(i, j), field.latitudes[point]))
          return describe("latitude", latitudes.at(i, j), field.latitudes[point]);
        if (!agree(longitudes.at(i, j), field.longitudes[point]))
          return describe("longitude", longitudes.at(i, j), field.longitudes[point]);
      }
    }
    return {};
  };

  Alignment alignment;
  alignment.reverses_rows = !agree(latitudes.at(0, 0), field.latitudes[0]) &&
                            agree(latitudes.at(rows - 1, 0), field.latitudes[0]);
  for (std::uint64_t j = columns; j-- > 0;) {
    if (agree(longitudes.at(alignment.reverses_rows ? rows - 1 : 0, j), field.longitudes[0]))
      alignment.first_column = j;
  }
  return {alignment, difference_with(alignment)};
}

}  // namespace repdiff
