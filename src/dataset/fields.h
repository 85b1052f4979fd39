// What lets a file of fields meet a file of arrays: where a field lies, and where each plane of an
// array does. Times are seconds since 1970.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dataset/dataset.h"

namespace repdiff {

// Whatever is empty is not stated.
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
  // Its start and end, and "avg", "accum", "max" or "min"; "point" if it is said to be none.
  std::optional<std::array<double, 2>> period;
  std::string statistic;
  std::optional<double> member;
  Level level;
};

// In degrees, for each point in row-major order.
struct Points {
  std::vector<double> latitudes;
  std::vector<double> longitudes;
  // How far another writer's may lie from them.
  double precision = 0;
};

// Of a field.
struct FieldDescription {
  // What an array of this quantity may be called, the field's own name for it first. The last is
  // the parameter's number, which stands for its units too.
  std::vector<std::string> names;
  std::string units;
  PlaneCoordinates position;
  // Where the quantity is defined to lie, if the field itself may say less.
  Level implied_level;
  // The position in words, and its valid time alone, as "2024-01-01T06".
  std::string text;
  std::string time_text;
  // The same for all fields whose `meaning` is. Slow, and throws Error.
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
    // Unique in the stack: "/time=2024-01-01T06/level=500".
    std::string label;
  };
  // In row-major order.
  std::vector<Plane> planes;
  // What to multiply levels without units by, should they be pressures, to get pascals.
  double pascals = 1;
  Coordinate latitude;
  Coordinate longitude;
  // In place of the longitudes, on a reduced grid whose rows each go round the earth from 0
  // degrees. There is then one latitude for each row.
  const Variable* row_lengths = nullptr;
  // Whether it holds spherical harmonics, in a field's order.
  bool is_spectral = false;
  // Of hybrid levels: all A, then all B.
  std::vector<double> coefficients;
  // The variables that all this was read from, and others that only restate the grid.
  std::vector<const Variable*> sources;
  // Coordinates that say where planes lie, but not in terms that are understood.
  std::vector<const Variable*> unread;
};

// Reads a file's arrays by the CF conventions, and those of the usual converters.
class Conventions {
 public:
  // Keeps a reference.
  explicit Conventions(const Dataset& dataset);
  ~Conventions();

  // The names under which to look for an array's fields.
  std::vector<std::string> names_of(const Variable& array) const;

  // With planes of `rank` axes. Throws Error.
  PlaneIndex plane_index_of(const Variable& array, std::size_t rank) const;

  class Index;

 private:
  std::unique_ptr<const Index> index_;
};

}  // namespace repdiff
