#include "formats/netcdf/declarations.h"

#include <algorithm>
#include <map>

#include "formats/hdf5/metadata.h"
#include "formats/netcdf/conventions.h"

namespace repdiff::netcdf {
namespace {

using hdf5::Object;
using Identifiers = std::vector<std::uint64_t>;

struct Dimension {
  std::string name;
  // That of its longest user, which for a fixed dimension is every user.
  std::uint64_t length = 0;
};

Identifiers identifiers_in(const Object& object, std::string_view attribute) {
  Identifiers identifiers;
  for (const Number& number : numbers_of(object, attribute)) identifiers.push_back(number.bits);
  return identifiers;
}

Identifiers dimensions_of(const Object& object) {
  const Identifiers listed = identifiers_in(object, "_Netcdf4Coordinates");
  return listed.empty() && hdf5::is_dimension_scale(object)
             ? identifiers_in(object, "_Netcdf4Dimid")
             : listed;
}

}  // namespace

bool is_bare_dimension(const Object& object) {
  return hdf5::is_dimension_scale(object) &&
         object.text_of("NAME").starts_with("This is a netCDF dimension but not a netCDF variable");
}

std::optional<std::vector<Declaration>> recorded_declarations(const std::vector<Object>& objects) {
  std::map<std::uint64_t, Dimension> dimensions;
  for (const Object& object : objects) {
    if (!hdf5::is_dimension_scale(object)) continue;
    const Identifiers own = identifiers_in(object, "_Netcdf4Dimid");
    const Dimension dimension{std::string(hdf5::last_component(object.path))};
    if (own.size() != 1 || !dimensions.emplace(own[0], dimension).second) return std::nullopt;
  }

  std::vector<std::pair<const Object*, Identifiers>> arrays;
  for (const Object& object : objects) {
    if (object.variables.empty() || is_bare_dimension(object)) continue;
    const Identifiers used = dimensions_of(object);
    const auto fits = [&](const Variable& variable) {
      return variable.error.empty() && variable.shape.size() == used.size();
    };
    const auto sample = std::find_if(object.variables.begin(), object.variables.end(), fits);
    if (sample == object.variables.end()) return std::nullopt;
    for (std::size_t axis = 0; axis < used.size(); ++axis) {
      const auto found = dimensions.find(used[axis]);
      if (found == dimensions.end()) return std::nullopt;
      found->second.length = std::max(found->second.length, sample->shape[axis]);
    }
    arrays.emplace_back(&object, used);
  }

  std::vector<Declaration> declarations;
  for (const auto& [object, used] : arrays) {
    Declaration& declared = declarations.emplace_back();
    declared.group = hdf5::parent_of(object->path);
    declared.name = hdf5::last_component(object->path);
    if (declared.name.starts_with(kNotCoordinate)) declared.name.erase(0, kNotCoordinate.size());
    for (const std::uint64_t identifier : used) {
      declared.shape.push_back(dimensions[identifier].length);
      declared.dimensions.push_back(dimensions[identifier].name);
    }
  }
  return declarations;
}

}  // namespace repdiff::netcdf
