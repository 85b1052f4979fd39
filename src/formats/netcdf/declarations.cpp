#include "formats/netcdf/declarations.h"

#include <algorithm>
#include <map>

#include "formats/hdf5/metadata.h"
#include "formats/netcdf/conventions.h"

namespace repdiff::netcdf {
namespace {

using hdf5::Object;
using Scales = std::vector<const Object*>;

// The datasets that stand for dimensions, and the ways in which others name them.
class ScaleIndex {
 public:
  explicit ScaleIndex(const std::vector<Object>& objects) {
    for (const Object& object : objects) {
      if (!hdf5::is_dimension_scale(object)) continue;
      by_reference_.emplace("[\"/" + object.path + "\"]", &object);
      for (const Number& own : numbers_of(object, "_Netcdf4Dimid")) {
        // An identifier that two scales have names neither.
        if (!by_identifier_.emplace(own.bits, &object).second) by_identifier_[own.bits] = nullptr;
      }
    }
  }

  // One for each axis, and null where the file does not say clearly.
  Scales of(const Object& object) {
    Scales scales;
    for (const Number& number : numbers_of(object, "_Netcdf4Coordinates"))
      scales.push_back(by_identifier_[number.bits]);
    if (!scales.empty()) return scales;
    if (hdf5::is_dimension_scale(object)) return {&object};
    const hdf5::Attribute* list = object.attribute("DIMENSION_LIST");
    if (list == nullptr) return {};
    if (list->values.size() != 1 || list->values[0].dtype != DType::text) return {nullptr};
    const Variable& references = list->values[0];
    const auto cursor = references.open();
    cursor->load(Box::whole(references.shape));
    while (scales.size() < element_count(references.shape)) {
      const Object* scale =
          by_reference_[std::string(*static_cast<const std::string_view*>(cursor->next(1)))];
      scales.push_back(scale != nullptr && could_use(object, scales.size(), *scale) ? scale
                                                                                    : nullptr);
    }
    return scales;
  }

 private:
  // Other writers than NetCDF-C may attach any scale, of any length.
  static bool could_use(const Object& object, std::size_t axis, const Object& scale) {
    if (object.variables.empty() || scale.variables.empty()) return false;
    const Shape& shape = object.variables[0].shape;
    const bool fits = axis < shape.size() && scale.variables[0].shape == Shape{shape[axis]};
    return fits && object.path.starts_with(hdf5::child_path(hdf5::parent_of(scale.path), ""));
  }

  std::map<std::uint64_t, const Object*> by_identifier_;
  std::map<std::string, const Object*> by_reference_;
};

}  // namespace

bool is_bare_dimension(const Object& object) {
  return hdf5::is_dimension_scale(object) &&
         object.text_of("NAME").starts_with("This is a netCDF dimension but not a netCDF variable");
}

std::optional<std::vector<Declaration>> recorded_declarations(const std::vector<Object>& objects) {
  ScaleIndex scales(objects);
  // A dimension is as long as the longest variable along it. Only unlimited ones can vary.
  std::map<const Object*, std::uint64_t> lengths;
  std::vector<std::pair<const Object*, Scales>> arrays;
  for (const Object& object : objects) {
    if (object.variables.empty() || is_bare_dimension(object)) continue;
    const Scales used = scales.of(object);
    const auto fits = [&](const Variable& variable) {
      return variable.error.empty() && variable.shape.size() == used.size();
    };
    const auto sample = std::find_if(object.variables.begin(), object.variables.end(), fits);
    if (sample == object.variables.end()) return std::nullopt;
    for (std::size_t axis = 0; axis < used.size(); ++axis) {
      if (used[axis] == nullptr) return std::nullopt;
      lengths[used[axis]] = std::max(lengths[used[axis]], sample->shape[axis]);
    }
    arrays.emplace_back(&object, used);
  }

  std::vector<Declaration> declarations;
  for (const auto& [object, used] : arrays) {
    Declaration& declared = declarations.emplace_back();
    declared.group = hdf5::parent_of(object->path);
    declared.name = hdf5::last_component(object->path);
    if (declared.name.starts_with(kNotCoordinate)) declared.name.erase(0, kNotCoordinate.size());
    for (const Object* scale : used) {
      declared.shape.push_back(lengths[scale]);
      declared.dimensions.emplace_back(hdf5::last_component(scale->path));
    }
  }
  return declarations;
}

}  // namespace repdiff::netcdf
