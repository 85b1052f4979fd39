#include "adapt/fields/split.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "adapt/fields/checks.h"
#include "adapt/fields/join.h"

namespace repdiff {
namespace {

bool may_hold_planes(const Variable& variable) {
  return !variable.is_attribute && variable.role != Role::coordinate && variable.error.empty() &&
         variable.unreachable.empty() && variable.dtype != DType::text && !variable.shape.empty() &&
         element_count(variable.shape) > 0;
}

void replace_attributes(Variable& variable, const Properties& replacements) {
  if (replacements.empty()) return;
  Properties required_attributes = *variable.required_attributes;
  for (const Property& property : replacements) {
    std::erase_if(required_attributes,
                  [&](const Property& old) { return old.name == property.name; });
    required_attributes.push_back(property);
  }
  variable.required_attributes = std::make_shared<Properties>(std::move(required_attributes));
}

void copy_identity(Variable& plane, const Variable& field) {
  plane.name = field.name;
  plane.owner = field.owner;
  plane.key = field.key;
  plane.key_scheme = field.key_scheme;
  plane.identity_keys = field.identity_keys;
  plane.describe_field = field.describe_field;
  plane.required_attributes = field.required_attributes;
}

// A list of points and a grid of as many points are compared in the shape of `other`.
const Shape& common_shape(const Shape& own, const Shape& other) {
  return own.size() != other.size() && element_count(own) == element_count(other) ? other : own;
}

class FieldMatcher {
 public:
  FieldMatcher(const Dataset& arrays, Dataset& fields, const Settings& settings)
      : dataset_(arrays),
        fields_(fields.variables),
        settings_(settings),
        checks_(settings.selection),
        cache_(make_slab_cache(settings.resources.memory)) {
    index_fields();
    const Conventions conventions(dataset_);
    for (const Variable& variable : dataset_.variables) {
      if (may_hold_planes(variable)) index_array(variable, conventions);
    }
    join_fields_and_planes(field_entries_, plane_entries_);
  }

  // Coordinates that were checked and attributes are left out.
  void cut(Dataset& into) && {
    for (const PlaneArray& array : arrays_) add_planes(array);
    add_ambiguous_fields();
    explain_unmatched_planes(into.notes);
    suggest_renaming(into.notes);
    for (const Variable& variable : dataset_.variables) {
      if (!variable.is_attribute && !consumed_.contains(&variable)) planes_.push_back(variable);
    }
    std::ranges::move(checks_.notes(), std::back_inserter(into.notes));
    into.variables = std::move(planes_);
    into.keep_order = true;
  }

  std::vector<Variable> assemble_arrays() && {
    std::vector<Variable> assembled;
    for (const PlaneArray& array : arrays_) {
      if (std::ranges::all_of(entries_of(array),
                              [](const auto& entry) { return entry.partner.has_value(); }))
        assembled.push_back(assemble(array));
    }
    return assembled;
  }

 private:
  void index_fields() {
    for (const Variable& field : fields_) {
      const auto description = field.describe_field();
      // For a renaming of whole names, such as 't/*=temp/*'.
      const std::string whole = renamed(settings_.renamings, field.name);
      std::set<std::string> names = {whole.substr(0, whole.find('/'))};
      for (const std::string& name : description->names)
        names.insert(renamed(settings_.renamings, name));
      for (const std::string& name : names) {
        quantities_[name].fields.push_back(field_entries_.size());
        if (const std::optional<double> time = description->position.valid_time)
          quantities_[name].by_valid_time[*time].push_back(field_entries_.size());
      }
      const JoinEntry entry{.is_excluded = !settings_.selection.includes(field)};
      field_entries_.push_back({entry, description});
    }
  }

  const FieldDescription& description_of(std::size_t field) const {
    return *field_entries_[field].description;
  }

  void index_array(const Variable& variable, const Conventions& conventions) {
    for (const std::string& name : conventions.names_of(variable)) {
      const auto found = quantities_.find(renamed(settings_.renamings, name));
      if (found == quantities_.end()) continue;
      const Quantity& quantity = found->second;
      const std::size_t first = quantity.fields.front();
      consumed_.insert(&variable);
      try {
        auto [index, rank] = index_planes(variable, fields_[first].shape, conventions);
        const bool is_numbered = name == description_of(first).names.back();
        arrays_.push_back({&variable,
                           std::move(index),
                           {variable, rank, cache_},
                           is_numbered,
                           &quantity,
                           plane_entries_.size()});
        add_entries(arrays_.back());
      } catch (const Error& error) {
        Variable& failed = planes_.emplace_back(variable);
        failed.owner = owner_for(quantity);
        failed.error =
            fmt::format("{} cannot be matched with fields: {}", variable.name, error.what());
      }
      return;
    }
  }

  // The array's planes and their rank, which is chosen to give them the field's number of points.
  static std::pair<PlaneIndex, std::size_t> index_planes(const Variable& array, const Shape& field,
                                                         const Conventions& conventions) {
    const Shape& shape = array.shape;
    if (shape.size() == 1) return {conventions.plane_index_of(array, 1), 1};
    const auto fits = [&](std::size_t rank) {
      return shape.back() * (rank == 2 ? shape[shape.size() - 2] : 1) == element_count(field);
    };
    const std::size_t own = field.size() == 1 ? 1 : 2;
    const std::size_t rank = fits(own) ? own : fits(1) ? 1 : 2;
    try {
      return {conventions.plane_index_of(array, rank), rank};
    } catch (const Error&) {
      // A list of points may lie on a single level, or be of another grid.
      if (rank == 1 || fits(1) != fits(2)) throw;
      return {conventions.plane_index_of(array, 1), 1};
    }
  }

  void add_entries(const PlaneArray& array) {
    const JoinEntry entry{.is_excluded = any_matches(settings_.selection.exclude, *array.variable)};
    const double pascals = array.index.pascals_per_unit;
    for (const PlaneIndex::Plane& plane : array.index.planes)
      plane_entries_.push_back({entry, &plane.position, pascals, array.quantity});
    consumed_.insert(array.index.sources.begin(), array.index.sources.end());
  }

  std::span<const PlaneEntry> entries_of(const PlaneArray& array) const {
    return std::span(plane_entries_).subspan(array.first_entry, array.index.planes.size());
  }

  // With this owner, a pattern such as 't/*' selects a quantity's unpaired planes too.
  std::string owner_for(const Quantity& quantity) const {
    return description_of(quantity.fields.front()).names.front() + "/";
  }

  void add_planes(const PlaneArray& array) {
    for (std::size_t i = 0; i < array.index.planes.size(); ++i) {
      const PlaneEntry& entry = entries_of(array)[i];
      Variable& plane = planes_.emplace_back(entry.partner ? paired_plane(array, i, *entry.partner)
                                                           : array.views.plane(i));
      // An array has at most 2^20 planes.
      if (const std::optional<std::uint64_t> chunk = array.views.chunk_of(i))
        plane.read_order = ((array.first_entry + *chunk) << 20) + i;
      if (entry.partner) continue;
      plane.name += array.index.planes[i].label;
      plane.owner = owner_for(*array.quantity);
      if (entry.is_ambiguous())
        plane.error = "its coordinates do not tell which field this plane is";
    }
    // Selecting an array must not hide the fields that it lacks.
    for (const std::size_t i : array.quantity->fields) {
      if (!field_entries_[i].partner && fields_[i].owner.empty())
        fields_[i].owner = array.variable->name;
    }
  }

  Variable paired_plane(const PlaneArray& array, std::size_t number, std::size_t field_number) {
    Variable& field = fields_[field_number];
    PlaneCheck found = checks_.check(array, number, field, description_of(field_number));
    Variable plane =
        array.views.plane(number, found.alignment, common_shape(array.views.shape(), field.shape));
    plane.error = std::move(found.error);
    field.owner = array.variable->name;
    if (plane.shape == field.shape) field.dimensions = plane.dimensions;
    copy_identity(plane, field);
    replace_attributes(plane, found.of_plane);
    replace_attributes(field, found.of_field);
    return plane;
  }

  Variable assemble(const PlaneArray& array) {
    const Shape& shape = array.views.shape();
    std::vector<Variable> planes;
    std::string error;
    for (const PlaneEntry& entry : entries_of(array)) {
      const std::size_t number = entry.partner.value();
      const Variable& field = fields_[number];
      PlaneCheck found = checks_.check(array, planes.size(), field, description_of(number));
      error = field.error.empty() ? found.error : field.error;
      if (error.empty() && (common_shape(field.shape, shape) != shape || !found.of_plane.empty()))
        error = field.name + " has another grid or other units than " + array.variable->name;
      if (!error.empty()) break;
      // Invert the alignment, to go from the field's order to the array's.
      found.alignment.first_column = (shape.back() - found.alignment.first_column) % shape.back();
      const Variable reshaped = PlaneViews(field, field.shape.size(), cache_).plane(0, {}, shape);
      planes.push_back(PlaneViews(reshaped, shape.size(), cache_).plane(0, found.alignment, shape));
    }
    Variable assembled =
        error.empty() ? array_of_planes(*array.variable, std::move(planes)) : *array.variable;
    assembled.error = error;
    return assembled;
  }

  void add_ambiguous_fields() {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (!field_entries_[i].is_ambiguous()) continue;
      Variable& placeholder = planes_.emplace_back();
      copy_identity(placeholder, fields_[i]);
      placeholder.error =
          "its coordinates do not tell which plane this field is; add the time, level or member "
          "that they lack, or leave one field and one variable with --only or --exclude";
    }
  }

  bool is_unmatched(std::size_t field) const {
    return field_entries_[field].matches == 0 && settings_.selection.includes(fields_[field]);
  }

  // Gives one example in full, since a field's name omits what all fields of its file share, and
  // that may be what differs.
  void explain_unmatched_planes(std::vector<std::string>& notes) const {
    for (const PlaneArray& array : arrays_) {
      const auto entries = entries_of(array);
      const auto plane = std::ranges::find(entries, 0U, &PlaneEntry::matches);
      const std::vector<std::size_t>& fields = array.quantity->fields;
      const auto field =
          std::ranges::find_if(fields, [&](std::size_t i) { return is_unmatched(i); });
      if (plane == entries.end() || field == fields.end()) continue;
      const PlaneIndex::Plane& example = array.index.planes[plane - entries.begin()];
      const std::string& statistic = example.position.statistic;
      return notes.push_back(
          fmt::format("no plane lies where {} does ({}), and no field where {}{} does{}",
                      fields_[*field].name, description_of(*field).text, array.variable->name,
                      example.label, statistic.empty() ? "" : " (" + statistic + ")"));
    }
  }

  // For the first field that no array is named like.
  void suggest_renaming(std::vector<std::string>& notes) const {
    std::vector<bool> has_array(fields_.size());
    for (const PlaneArray& array : arrays_) {
      for (const std::size_t i : array.quantity->fields) has_array[i] = true;
    }
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (has_array[i] || !is_unmatched(i)) continue;
      const auto array = std::ranges::find_if(dataset_.variables, [&](const Variable& variable) {
        return may_hold_planes(variable) && !consumed_.contains(&variable) &&
               element_count(variable.shape) >= element_count(fields_[i].shape);
      });
      if (array == dataset_.variables.end()) return;
      return notes.push_back(fmt::format(
          "no variable is called {0}; pair one with those fields as with --rename '{1}={0}'",
          description_of(i).names.front(), array->name));
    }
  }

  const Dataset& dataset_;
  std::vector<Variable>& fields_;
  const Settings& settings_;
  PlaneChecks checks_;
  std::shared_ptr<SlabCache> cache_;

  // One for each of `fields_`.
  std::vector<FieldEntry> field_entries_;
  // A field is listed under each of its names, after any renaming.
  std::map<std::string, Quantity> quantities_;

  std::deque<PlaneArray> arrays_;
  std::vector<PlaneEntry> plane_entries_;
  // The arrays that are named like fields, and their coordinates.
  std::set<const Variable*> consumed_;
  std::vector<Variable> planes_;
};

}  // namespace

void cut_into_planes(Dataset& arrays, Dataset& fields, const Settings& settings) {
  FieldMatcher(arrays, fields, settings).cut(arrays);
  // GRIB has no such attributes, and those that give a plane's coordinates have been checked.
  arrays.attributes = fields.attributes;
}

void join_into_arrays(Dataset& fields, const Dataset& arrays, const Settings& settings) {
  fields.variables = FieldMatcher(arrays, fields, settings).assemble_arrays();
}

}  // namespace repdiff
