#include "adapt/fields/checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "dataset/spelling.h"

namespace repdiff {
namespace {

const Property* property_of(const Variable& variable, std::string_view name) {
  if (!variable.required_attributes) return nullptr;
  const auto found = std::ranges::find(*variable.required_attributes, name, &Property::name);
  return found == variable.required_attributes->end() ? nullptr : &*found;
}

// The parameter tables have words of their own for some units.
std::string in_cf_terms(const std::string& units) {
  const std::string name = "|" + lower_case(units) + "|";
  const auto is_among = [&](std::string_view all) { return all.find(name) != all.npos; };
  if (is_among("|~|(0 - 1)|proportion|fraction|numeric|unknown|")) return "1";
  if (is_among("|gpm|m of water equivalent|")) return "m";
  return is_among("|degree true|") ? "degree" : units;
}

// An array without coordinates, as in a NumPy archive, is compared for its values alone.
bool has_no_coordinates(const PlaneIndex& index) {
  return index.sources.empty() && index.unknown_coordinates.empty() && !index.is_spectral;
}

void check_coefficients(const PlaneIndex& index, const Variable& field, PlaneCheck& found) {
  const Property* own = property_of(field, "vertical coordinates");
  if (index.coefficients.empty() ||
      (own != nullptr && std::ranges::equal(own->numbers, index.coefficients, same_coordinate)))
    return;
  found.of_plane.push_back({"vertical coordinates", "", index.coefficients});
}

}  // namespace

PlaneCheck PlaneChecks::check(const PlaneArray& array, std::size_t plane, const Variable& field,
                              const FieldDescription& description) {
  PlaneCheck found;
  if (!field.error.empty() || element_count(array.views.shape()) != element_count(field.shape))
    return found;
  try {
    const GridCheck grid = any_names(selection_.exclude, field.name + "@grid")
                               ? GridCheck()
                               : checked_grid(array, field, description);
    if (!grid.difference.empty()) {
      found.of_plane.push_back({"grid", grid.difference});
    } else if (!grid.alignment.is_plain()) {
      found.alignment = grid.alignment;
      note(array, "its rows or columns are in another order; indices are those of the fields");
    }
  } catch (const Error& error) {
    found.error = fmt::format(
        "the grid of {} cannot be checked: {}; to compare the values in their stored order, add "
        "--exclude '*@grid'",
        array.variable->name, error.what());
  }
  check_units(array, description, found);
  check_coefficients(array.index, field, found);
  check_unstated(array, unstated(description.position, array.index.planes[plane].position), found);
  return found;
}

GridCheck PlaneChecks::checked_grid(const PlaneArray& array, const Variable& field,
                                    const FieldDescription& description) {
  const PlaneIndex& index = array.index;
  if (has_no_coordinates(index)) {
    note(array, "no grid is given, so that was not checked");
    return {};
  }
  // CDO has only triangular truncations, so equal numbers of harmonics mean equal truncations.
  if (const bool is_spectral = property_of(field, "truncation J") != nullptr;
      is_spectral || index.is_spectral) {
    if (is_spectral == index.is_spectral) return {};
    throw Error(fmt::format("only {} is said to hold spherical harmonics",
                            is_spectral ? "the field" : "the variable"));
  }
  const Variable* longitudes =
      index.row_lengths != nullptr ? index.row_lengths : index.longitude.variable;
  if (index.latitude.variable == nullptr || longitudes == nullptr)
    throw Error("it lacks latitudes or longitudes (`cdo setgridtype,curvilinear` adds them)");

  const Shape& shape = array.views.shape();
  const auto tail = [&](const Shape& strides) {
    return strides.empty() ? strides : Shape(strides.end() - std::ssize(shape), strides.end());
  };
  const auto [entry, is_new] =
      grids_.try_emplace({field.required_attributes, index.latitude.variable, longitudes,
                          tail(index.latitude.strides), tail(index.longitude.strides)});
  auto& [check, failure] = entry->second;
  try {
    if (is_new) check = check_grid(description.points(), shape, index);
  } catch (const Error& error) {
    failure = error.what();
  }
  if (!failure.empty()) throw Error(failure);
  return check;
}

void PlaneChecks::check_units(const PlaneArray& array, const FieldDescription& description,
                              PlaneCheck& found) {
  const Property* units = property_of(*array.variable, "units");
  if (same_units(in_cf_terms(units != nullptr ? units->text : ""), in_cf_terms(description.units)))
    return;
  if (units == nullptr && array.is_numbered) return;
  if (units == nullptr && has_no_coordinates(array.index))
    return note(array, "no unit is given, so that was not checked");
  found.of_field.push_back({"units", description.units});
  if (units != nullptr) found.of_plane.push_back(*units);
  note(array,
       "not in the units of the fields; if only the spelling differs, add --exclude '*@units'");
}

// An unstated time, level or member gets a note, or an error if an unknown coordinate may state it.
void PlaneChecks::check_unstated(const PlaneArray& array, const std::vector<std::string>& facts,
                                 PlaneCheck& found) {
  const auto unknown = std::ranges::find_if(
      array.index.unknown_coordinates,
      [&](const Variable* coordinate) { return !any_matches(selection_.exclude, *coordinate); });
  if (facts.empty() || unknown == array.index.unknown_coordinates.end()) {
    for (const std::string& fact : facts)
      note(array, "no " + fact + " is given, so that was not checked");
    return;
  }
  found.error = fmt::format(
      "{0} has no {1} that is understood, but a coordinate {2} that may be one; give that CF's "
      "standard_name or units, or if it does not matter, add --exclude {2}",
      array.variable->name, facts.front(), (*unknown)->name);
}

std::vector<std::string> PlaneChecks::notes() const {
  std::vector<std::string> all;
  for (const auto& [text, names] : notes_)
    all.push_back(list_text({names.begin(), names.end()}, 5) + ": " + text);
  return all;
}

}  // namespace repdiff
