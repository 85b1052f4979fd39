// The names and dimensions of a NetCDF-4 file's variables, from what NetCDF-C records in it.
// Opening the file with NetCDF-C takes three times as long as all the rest of listing it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/hdf5/object.h"

namespace repdiff::netcdf {

struct Declaration {
  // The path of its group.
  std::string group;
  std::string name;
  Shape shape;
  std::vector<std::string> dimensions;
};

// The prefix of a variable that is named like a dimension without being its coordinate.
constexpr std::string_view kNotCoordinate = "_nc4_non_coord_";

// A dataset that only stands for a dimension.
bool is_bare_dimension(const hdf5::Object& object);

// Nothing unless every dimension and every variable is accounted for.
std::optional<std::vector<Declaration>> recorded_declarations(
    const std::vector<hdf5::Object>& objects);

}  // namespace repdiff::netcdf
