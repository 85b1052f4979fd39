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

void impersonate(Variable& plane, const Variable& field) {
  plane.name = field.name;
  plane.owner = field.owner;
  plane.key = field.key;
  plane.key_scheme = field.key_scheme;
  plane.identity_keys = field.identity_keys;
  plane.describe_field = field.describe_field;
  plane.required_attributes = field.required_attributes;
}

// A list of points may stand for a grid of rows, and the other way round.
const Shape& shape_beside(const Shape& own, const Shape& other) {
  return own.size() != other.size() && element_count(own) == element_count(other) ? other : own;
}

class Recaster {
 public:
  Recaster(const Dataset& arrays, Dataset& fields, const Settings& settings)
      : dataset_(arrays),
        fields_(fields.variables),
        settings_(settings),
        checks_(settings.selection),
        cache_(make_slab_cache(settings.resources.memory)) {
    index_fields();
    const Conventions conventions(dataset_);
    for (const Variable& variable : dataset_.variables) {
      if (may_hold_planes(variable)) consider(variable, conventions);
    }
    seat(field_seats_, plane_seats_);
  }

  // Coordinates that were checked and attributes are left out.
  void cut(Dataset& into) && {
    for (const Array& array : arrays_) add_planes(array);
    add_ambiguous_fields();
    explain_lone_fields(into.notes);
    for (const Variable& variable : dataset_.variables) {
      if (!variable.is_attribute && !consumed_.contains(&variable)) planes_.push_back(variable);
    }
    std::ranges::move(checks_.notes(), std::back_inserter(into.notes));
    into.variables = std::move(planes_);
    into.keep_order = true;
  }

  std::vector<Variable> join() && {
    std::vector<Variable> joined;
    for (const Array& array : arrays_) {
      if (std::ranges::all_of(seats_of(array),
                              [](const auto& seat) { return seat.field.has_value(); }))
        joined.push_back(join(array));
    }
    return joined;
  }

 private:
  struct Array : PlaneArray {
    const std::vector<std::size_t>* candidates;
    std::size_t first_seat;
  };

  void index_fields() {
    for (const Variable& field : fields_) {
      const FieldDescription& site = *sites_.emplace_back(field.describe_field());
      std::set<std::string> names;
      for (const std::string& name : site.names) names.insert(renamed(settings_.renamings, name));
      // For a renaming of whole names, such as 't/*=temp/*'.
      const std::string whole = renamed(settings_.renamings, field.name);
      names.insert(whole.substr(0, whole.find('/')));
      for (const std::string& name : names) by_name_[name].push_back(field_seats_.size());
      field_seats_.push_back({&site, !settings_.selection.includes(field)});
    }
  }

  void consider(const Variable& variable, const Conventions& conventions) {
    for (const std::string& name : conventions.names_of(variable)) {
      const auto found = by_name_.find(renamed(settings_.renamings, name));
      if (found == by_name_.end()) continue;
      const std::vector<std::size_t>& candidates = found->second;
      consumed_.insert(&variable);
      try {
        auto [stack, rank] =
            plane_index_of(variable, fields_[candidates.front()].shape, conventions);
        const bool is_numbered = name == sites_[candidates.front()]->names.back();
        add_array({{&variable, std::move(stack), {variable, rank, cache_}, is_numbered},
                   &candidates,
                   plane_seats_.size()});
      } catch (const Error& error) {
        Variable& failed = planes_.emplace_back(variable);
        failed.owner = owner_among(candidates);
        failed.error =
            fmt::format("{} cannot be matched with fields: {}", variable.name, error.what());
      }
      return;
    }
    strangers_.push_back(&variable);
  }

  // With planes of as many points as the field has if there are such, and with their rank.
  static std::pair<PlaneIndex, std::size_t> plane_index_of(const Variable& array,
                                                           const Shape& field,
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

  void add_array(Array described) {
    const Array& array = arrays_.emplace_back(std::move(described));
    const bool is_excluded = any_matches(settings_.selection.exclude, *array.variable);
    for (const PlaneIndex::Plane& plane : array.stack.planes)
      plane_seats_.push_back({&array.stack, &plane.position, array.candidates, is_excluded});
    consumed_.insert(array.stack.sources.begin(), array.stack.sources.end());
  }

  std::span<const PlaneSeat> seats_of(const Array& array) const {
    return std::span(plane_seats_).subspan(array.first_seat, array.stack.planes.size());
  }

  // So that what selects the fields of a quantity selects what is left over of it too.
  std::string owner_among(const std::vector<std::size_t>& candidates) const {
    return sites_[candidates.front()]->names.front() + "/";
  }

  void add_planes(const Array& array) {
    for (std::size_t i = 0; i < array.stack.planes.size(); ++i) {
      const PlaneSeat& seat = seats_of(array)[i];
      Variable& plane =
          planes_.emplace_back(seat.field ? paired(array, i, *seat.field) : array.views.plane(i));
      // A stack has no more planes than 2^20.
      if (const std::optional<std::uint64_t> chunk = array.views.chunk_of(i))
        plane.read_order = ((array.first_seat + *chunk) << 20) + i;
      if (seat.field) continue;
      plane.name += array.stack.planes[i].label;
      plane.owner = owner_among(*array.candidates);
      if (seat.is_ambiguous) plane.error = "its coordinates do not tell which field this plane is";
    }
    // Selecting an array must not hide the fields that it lacks.
    for (const std::size_t i : *array.candidates) {
      if (!field_seats_[i].plane && fields_[i].owner.empty())
        fields_[i].owner = array.variable->name;
    }
  }

  Variable paired(const Array& array, std::size_t number, std::size_t field_number) {
    Variable& field = fields_[field_number];
    PlaneCheck found = checks_.check(array, number, field, *sites_[field_number]);
    Variable plane =
        array.views.plane(number, found.alignment, shape_beside(array.views.shape(), field.shape));
    plane.error = std::move(found.error);
    field.owner = array.variable->name;
    if (plane.shape == field.shape) field.dimensions = plane.dimensions;
    impersonate(plane, field);
    replace_attributes(plane, found.of_plane);
    replace_attributes(field, found.of_field);
    return plane;
  }

  Variable join(const Array& array) {
    const Shape& shape = array.views.shape();
    std::vector<Variable> planes;
    std::string error;
    for (const PlaneSeat& seat : seats_of(array)) {
      const std::size_t number = seat.field.value();
      const Variable& field = fields_[number];
      PlaneCheck found = checks_.check(array, planes.size(), field, *sites_[number]);
      if (!field.error.empty()) {
        error = field.error;
      } else if (!found.error.empty()) {
        error = found.error;
      } else if (shape_beside(field.shape, shape) != shape || !found.of_plane.empty()) {
        error = fmt::format("{} has another grid or other units than {}", field.name,
                            array.variable->name);
      }
      if (!error.empty()) break;
      // Back from the field's order.
      found.alignment.first_column = (shape.back() - found.alignment.first_column) % shape.back();
      const Variable reshaped = PlaneViews(field, field.shape.size(), cache_).plane(0, {}, shape);
      planes.push_back(PlaneViews(reshaped, shape.size(), cache_).plane(0, found.alignment, shape));
    }
    Variable joined = error.empty() ? stacked(*array.variable, std::move(planes)) : *array.variable;
    joined.error = error;
    return joined;
  }

  void add_ambiguous_fields() {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (!field_seats_[i].is_ambiguous) continue;
      Variable& stand_in = planes_.emplace_back();
      impersonate(stand_in, fields_[i]);
      stand_in.error =
          "its coordinates do not tell which plane this field is; add the time, level or member "
          "that they lack, or leave one field and one variable with --only or --exclude";
    }
  }

  // Names say only what tells the fields of one file apart, which may not be what keeps them from
  // matching.
  void explain_lone_fields(std::vector<std::string>& notes) {
    const auto is_lone = [&](std::size_t i) {
      const FieldSeat& seat = field_seats_[i];
      return !seat.plane && !seat.is_ambiguous && settings_.selection.includes(fields_[i]);
    };
    std::vector<bool> has_array(fields_.size());
    bool is_explained = false;
    for (const Array& array : arrays_) {
      for (const std::size_t i : *array.candidates) has_array[i] = true;
      const auto seats = seats_of(array);
      const auto plane = std::ranges::find_if(
          seats, [](const PlaneSeat& seat) { return !seat.field && !seat.is_ambiguous; });
      const auto field = std::ranges::find_if(*array.candidates, is_lone);
      if (is_explained || plane == seats.end() || field == array.candidates->end()) continue;
      is_explained = true;
      const PlaneIndex::Plane& example = array.stack.planes[plane - seats.begin()];
      const std::string& statistic = example.position.statistic;
      notes.push_back(
          fmt::format("no plane lies where {} does ({}), and no field where {}{} does{}",
                      fields_[*field].name, sites_[*field]->text, array.variable->name,
                      example.label, statistic.empty() ? "" : " (" + statistic + ")"));
    }
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (has_array[i] || !is_lone(i)) continue;
      const auto stranger = std::ranges::find_if(strangers_, [&](const Variable* variable) {
        return element_count(variable->shape) >= element_count(fields_[i].shape) &&
               !consumed_.contains(variable);
      });
      if (stranger == strangers_.end()) return;
      return notes.push_back(fmt::format(
          "no variable is called {0}; pair one with those fields as with --rename '{1}={0}'",
          sites_[i]->names.front(), (*stranger)->name));
    }
  }

  const Dataset& dataset_;
  std::vector<Variable>& fields_;
  const Settings& settings_;
  PlaneChecks checks_;
  std::shared_ptr<SlabCache> cache_;

  // One of each for every field.
  std::vector<std::shared_ptr<const FieldDescription>> sites_;
  std::vector<FieldSeat> field_seats_;
  // The fields of each quantity, under all its names after any renaming.
  std::map<std::string, std::vector<std::size_t>> by_name_;

  std::deque<Array> arrays_;
  std::vector<PlaneSeat> plane_seats_;
  // Arrays that fields are named like, with their coordinates; and the arrays that none is.
  std::set<const Variable*> consumed_;
  std::vector<const Variable*> strangers_;
  std::vector<Variable> planes_;
};

}  // namespace

void cut_into_planes(Dataset& arrays, Dataset& fields, const Settings& settings) {
  Recaster(arrays, fields, settings).cut(arrays);
  // GRIB has no attributes to hold them against. Those that locate a plane have been checked.
  arrays.attributes = fields.attributes;
}

void join_into_arrays(Dataset& fields, const Dataset& arrays, const Settings& settings) {
  fields.variables = Recaster(arrays, fields, settings).join();
}

}  // namespace repdiff
