// The coordinates of a GRIB field, and of each plane of an array, by which the two are paired.
// Times are seconds since 1970.
#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dataset/dataset.h"

namespace repdiff {

// Allows for coordinates that are stored in single precision.
inline bool same_coordinate(double x, double y) { return std::abs(x - y) <= 1e-6 * std::abs(x); }

// Here and in PlaneCoordinates, an empty member is one that the file does not state.
struct Level {
  // Such as "isobaric", "tropopause" or "heightAboveGround".
  std::string type;
  // "Pa", "m", "m down", "level" for a model's own, or any other as it is spelt.
  std::string units;
  std::optional<double> value{};
  // Of a layer, in either order.
  std::optional<std::array<double, 2>> bounds{};
};

struct PlaneCoordinates {
  std::optional<double> valid_time;
  std::optional<double> reference_time;
  std::optional<double> lead_time;
  // The start and end of the statistic.
  std::optional<std::array<double, 2>> period;
  // "avg", "accum", "max" or "min"; "point" if the file says that there is none.
  std::string statistic;
  std::optional<double> member;
  Level level;
};

// In degrees, for each point in row-major order.
struct Points {
  std::vector<double> latitudes;
  std::vector<double> longitudes;
  // How far another writer's points may lie from these.
  double precision = 0;
};

struct FieldDescription {
  // What an array of this quantity may be called, the field's own name for it first. The last is
  // the parameter's number, which stands for its units too.
  std::vector<std::string> names;
  std::string units;
  PlaneCoordinates position;
  // The level that the parameter implies: 2 m for `2t`, which GRIB 1 puts at the surface.
  Level implied_level;
  // The position in words, and its valid time alone, as "2024-01-01T06".
  std::string text;
  std::string time_text;
  // The same for fields that share their required attributes. Slow, and throws Error.
  std::function<Points()> points;
};

// Numbers that vary along some axes of an array.
struct Coordinate {
  const Variable* variable = nullptr;
  // One for each axis of the array; 0 where it does not vary.
  Shape strides;
};

// An array as planes, which span its last axes.
struct PlaneIndex {
  struct Plane {
    PlaneCoordinates position;
    // Unique in the array: "/time=2024-01-01T06/level=500".
    std::string label;
  };
  // In row-major order.
  std::vector<Plane> planes;
  // What to multiply levels without units by, should they be pressures, to get pascals.
  double pascals_per_unit = 1;
  Coordinate latitude;
  Coordinate longitude;
  // In place of the longitudes, on a reduced grid whose rows each go round the earth from 0
  // degrees. There is then one latitude for each row.
  const Variable* row_lengths = nullptr;
  // Whether the planes hold spherical harmonics, in GRIB's order.
  bool is_spectral = false;
  // Of hybrid levels: all A, then all B.
  std::vector<double> coefficients;
  // The variables that all this was read from, and others that only restate the grid.
  std::vector<const Variable*> sources;
  // Coordinates that say where planes lie, but not in terms that are understood.
  std::vector<const Variable*> unknown_coordinates;
};

// Reads a file's arrays by the CF conventions, and those of the usual converters.
class Conventions {
 public:
  // The dataset must outlive this.
  explicit Conventions(const Dataset& dataset);
  ~Conventions();

  // The names under which to look for an array's fields.
  std::vector<std::string> names_of(const Variable& array) const;

  // The planes span the last `rank` axes. Throws Error.
  PlaneIndex plane_index_of(const Variable& array, std::size_t rank) const;

  class Index;

 private:
  std::unique_ptr<const Index> index_;
};

}  // namespace repdiff
