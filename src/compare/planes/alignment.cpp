#include "compare/planes/alignment.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "formats/io/memory_variable.h"

namespace repdiff {
namespace {

// A plane of one axis is a single row.
class Degrees {
 public:
  Degrees(const Coordinate& coordinate, std::size_t rank)
      : values_(all_numbers(*coordinate.variable)),
        row_stride_(rank == 1 ? 0 : coordinate.strides[coordinate.strides.size() - 2]),
        column_stride_(coordinate.strides.back()) {}

  Degrees(std::vector<double> of_each_point, std::uint64_t columns)
      : values_(std::move(of_each_point)), row_stride_(columns), column_stride_(1) {}

  double at(std::uint64_t row, std::uint64_t column) const {
    return values_[row * row_stride_ + column * column_stride_];
  }

 private:
  std::vector<double> values_;
  std::uint64_t row_stride_;
  std::uint64_t column_stride_;
};

std::array<Degrees, 2> degrees_of(const Stack& stack, const Shape& shape) {
  if (stack.row_lengths == nullptr)
    return {Degrees(stack.latitude, shape.size()), Degrees(stack.longitude, shape.size())};
  const std::vector<double> rows = all_numbers(*stack.latitude.variable);
  const std::vector<double> lengths = all_numbers(*stack.row_lengths);
  Points points;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::uint64_t i = 0; i < static_cast<std::uint64_t>(lengths[row]); ++i) {
      points.latitudes.push_back(rows[row]);
      points.longitudes.push_back(360 * static_cast<double>(i) / lengths[row]);
    }
  }
  return {Degrees(std::move(points.latitudes), shape.back()),
          Degrees(std::move(points.longitudes), shape.back())};
}

}  // namespace

GridCheck check_grid(const Points& field, const Shape& shape, const Stack& stack) {
  const std::array<Degrees, 2> degrees = degrees_of(stack, shape);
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
        const auto off = [&](const char* what, double found, double expected) {
          return fmt::format("{} {:.7g}, not {:.7g}, at [{}]", what, found, expected,
                             fmt::join(unravel(point, shape), ", "));
        };
        if (!agree(latitudes.at(i, j), field.latitudes[point]))
          return off("latitude", latitudes.at(i, j), field.latitudes[point]);
        if (!agree(longitudes.at(i, j), field.longitudes[point]))
          return off("longitude", longitudes.at(i, j), field.longitudes[point]);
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
