#include "compare/planes/recast.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

#include "compare/match/metadata.h"
#include "compare/planes/plane_view.h"
#include "compare/planes/seating.h"
#include "compare/planes/units.h"
#include "formats/io/memory_variable.h"

namespace repdiff {
namespace {

using Field = Fields::Field;

bool may_hold_planes(const Variable& variable) {
  return !variable.is_attribute && variable.role != Role::coordinate && variable.error.empty() &&
         variable.unreachable.empty() && variable.dtype != DType::text && !variable.shape.empty() &&
         element_count(variable.shape) > 0;
}

const Property* property_of(const Variable& variable, std::string_view name) {
  if (!variable.meaning) return nullptr;
  const auto found = std::ranges::find(*variable.meaning, name, &Property::name);
  return found == variable.meaning->end() ? nullptr : &*found;
}

void replace_meaning(Variable& variable, const Property& property) {
  Properties meaning = *variable.meaning;
  std::erase_if(meaning, [&](const Property& old) { return old.name == property.name; });
  meaning.push_back(property);
  variable.meaning = std::make_shared<Properties>(std::move(meaning));
}

struct Array {
  const Variable* variable;
  Stack stack;
  PlaneViews views;
  const std::vector<std::size_t>* candidates;
  std::size_t first_seat;
};

class Recaster {
 public:
  Recaster(Contents& contents, const Fields& fields, const Settings& settings)
      : contents_(contents), fields_(fields.all()), settings_(settings) {
    for (const Field& field : fields_) {
      const bool is_selected = settings.selection.includes(*field.variable);
      field_seats_.push_back({field.site.get(), field.file + (is_selected ? 0 : SIZE_MAX / 2)});
    }
    find_arrays(fields);
    seat(field_seats_, plane_seats_);
  }

  Schedule run() && {
    for (const Array& array : arrays_) add_planes(array);
    adopt_lone_fields();
    add_ambiguous_fields();
    explain_lone_fields();
    std::vector<Variable> auxiliary;
    for (const Variable& variable : contents_.variables) {
      if (arrays_named_.contains(variable.name)) {
        add_attributes(variable, auxiliary);
      } else {
        (variable.is_attribute || sources_.contains(&variable) ? auxiliary : planes_)
            .push_back(variable);
      }
    }
    for (const auto& [note, names] : notes_)
      contents_.notes.push_back(list_text({names.begin(), names.end()}, 5) + ": " + note);
    contents_.variables = std::move(planes_);
    contents_.auxiliary = std::move(auxiliary);
    contents_.keep_order = true;
    return shared_bytes_ > kSlabBytes ? std::move(schedule_) : Schedule();
  }

 private:
  void find_arrays(const Fields& fields) {
    const Conventions conventions(contents_);
    const std::shared_ptr<SlabCache> cache = make_slab_cache();
    is_plain_ =
        fields_.size() == 1 && std::ranges::count_if(contents_.variables, may_hold_planes) == 1;
    for (const Variable& variable : contents_.variables) {
      if (!may_hold_planes(variable)) continue;
      const std::vector<std::size_t>* candidates = nullptr;
      for (const std::string& name : conventions.names_of(variable)) {
        if (candidates == nullptr) candidates = fields.named(renamed(settings_.renamings, name));
      }
      if (candidates == nullptr && is_plain_) {
        candidates = &only_field_;
        notes_["taken for the other file's only field, despite its name"].insert(variable.name);
      }
      if (candidates == nullptr) {
        strangers_.push_back(&variable);
        continue;
      }
      const std::size_t rank = std::clamp<std::size_t>(
          fields_[candidates->front()].variable->shape.size(), 1, variable.shape.size());
      arrays_named_.insert(variable.name);
      try {
        add_array({&variable,
                   conventions.stack_of(variable, rank),
                   {variable, rank, cache},
                   candidates,
                   plane_seats_.size()});
      } catch (const Error& error) {
        add_failure(variable, *candidates, error.what());
      }
    }
  }

  void add_array(Array described) {
    const Array& array = arrays_.emplace_back(std::move(described));
    const bool is_excluded = any_matches(settings_.selection.exclude, *array.variable);
    for (const Stack::Plane& plane : array.stack.planes)
      plane_seats_.push_back({&array.stack, &plane.position, array.candidates, is_excluded});
    sources_.insert(array.stack.sources.begin(), array.stack.sources.end());
    shared_bytes_ += array.views.shared_bytes();
  }

  // So that what selects the fields of a quantity selects what is left over of it too.
  std::string owner_among(const std::vector<std::size_t>& candidates) const {
    return fields_[candidates.front()].site->names.front() + "/";
  }

  void add_failure(const Variable& array, const std::vector<std::size_t>& candidates,
                   std::string_view cause) {
    Variable& failed = planes_.emplace_back(array);
    failed.owner = owner_among(candidates);
    failed.error = fmt::format("{} cannot be matched with fields: {}", array.name, cause);
  }

  static void impersonate(Variable& plane, const Variable& field) {
    plane.name = field.name;
    plane.key = field.key;
    plane.key_scheme = field.key_scheme;
    plane.facets = field.facets;
    plane.meaning = field.meaning;
  }

  void add_planes(const Array& array) {
    const std::string& name = array.variable->name;
    for (std::size_t i = 0; i < array.stack.planes.size(); ++i) {
      const PlaneSeat& seat = plane_seats_[array.first_seat + i];
      Variable& plane = planes_.emplace_back(seat.field ? paired(array, i, fields_[*seat.field])
                                                        : array.views.plane(i, {}));
      plane.owner = seat.field ? name : owner_among(*array.candidates);
      if (!seat.field) plane.name += array.stack.planes[i].label;
      if (seat.is_ambiguous) plane.error = "its coordinates do not tell which field this plane is";
      schedule_.emplace(plane.name, array.first_seat + array.views.slab_of(i));
    }
  }

  Variable paired(const Array& array, std::size_t number, const Field& field) {
    const std::string& name = array.variable->name;
    Variable plane = array.views.plane(number, {});
    GridCheck grid;
    if (field.variable->error.empty() && plane.shape == field.variable->shape) {
      try {
        grid = checked_grid(array, field);
      } catch (const Error& error) {
        plane.error = fmt::format(
            "the grid of {} cannot be checked: {}; to compare the values in their stored order, "
            "add --exclude '*@grid'",
            name, error.what());
      }
    }
    if (grid.difference.empty() && !grid.alignment.is_plain()) {
      plane = array.views.plane(number, grid.alignment);
      notes_["its rows or columns are in another order; indices are those of the fields"].insert(
          name);
    }
    impersonate(plane, *field.variable);
    if (!grid.difference.empty()) replace_meaning(plane, {"grid", grid.difference});
    check_units(array, field, plane);
    check_coefficients(array.stack, plane);
    for (const std::string& fact : unstated(*field.site, array.stack.planes[number].position))
      notes_["no " + fact + " is given, so that was not checked"].insert(name);
    if (plane.step > 0) {
      notes_
          ["packed, which adds rounding that the default rule may not allow; convert to "
           "floats (grib_to_netcdf -D NC_FLOAT), or give --atol"]
              .insert(name);
    }
    return plane;
  }

  GridCheck checked_grid(const Array& array, const Field& field) {
    const auto excludes_grid = [&](const std::string& pattern) {
      return pattern.ends_with("@grid") && glob_matches(pattern, field.variable->name + "@grid");
    };
    if (std::ranges::any_of(settings_.selection.exclude, excludes_grid)) return {};
    const Stack& stack = array.stack;
    const Variable* across =
        stack.row_lengths != nullptr ? stack.row_lengths : stack.longitude.variable;
    if (stack.latitude.variable == nullptr || across == nullptr) {
      if (!is_plain_ || !stack.sources.empty())
        throw Error("it lacks latitudes or longitudes (`cdo setgridtype,curvilinear` adds them)");
      notes_["no grid is given, so that was not checked"].insert(array.variable->name);
      return {};
    }
    const auto tail = [&](const Shape& strides) {
      return strides.empty()
                 ? strides
                 : Shape(strides.end() - std::ssize(field.variable->shape), strides.end());
    };
    const auto [entry, is_new] =
        grids_.try_emplace({field.grid, stack.latitude.variable, across,
                            tail(stack.latitude.strides), tail(stack.longitude.strides)});
    auto& [check, failure] = entry->second;
    try {
      if (is_new) check = check_grid(field.site->points(), field.variable->shape, stack);
    } catch (const Error& error) {
      failure = error.what();
    }
    if (!failure.empty()) throw Error(failure);
    return check;
  }

  void check_units(const Array& array, const Field& field, Variable& plane) {
    const Property* units = property_of(*array.variable, "units");
    if (same_units(units != nullptr ? units->text : "", field.site->units)) return;
    if (units == nullptr && is_plain_) {
      notes_["no unit is given, so that was not checked"].insert(array.variable->name);
      return;
    }
    replace_meaning(plane, {"units", units != nullptr ? units->text : ""});
    notes_["not in the units of the fields; if only the spelling differs, add --exclude '*@units'"]
        .insert(array.variable->name);
  }

  static void check_coefficients(const Stack& stack, Variable& plane) {
    const Property* own = property_of(plane, "vertical coordinates");
    const auto near = [](double x, double y) { return std::abs(x - y) <= 1e-6 * std::abs(x); };
    if (stack.coefficients.empty() ||
        (own != nullptr && std::ranges::equal(own->numbers, stack.coefficients, near)))
      return;
    replace_meaning(plane, {"vertical coordinates", "", stack.coefficients});
  }

  void add_ambiguous_fields() {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (!field_seats_[i].is_ambiguous) continue;
      Variable& stand_in = planes_.emplace_back();
      impersonate(stand_in, *fields_[i].variable);
      stand_in.owner = fields_[i].variable->owner;
      stand_in.error =
          "its coordinates do not tell which plane this field is; add the time, level or member "
          "that they lack, or leave one field and one variable with --only or --exclude";
    }
  }

  // Selecting an array must not hide the fields that it lacks.
  void adopt_lone_fields() {
    for (const Array& array : arrays_) {
      for (const std::size_t i : *array.candidates) {
        std::string& owner = fields_[i].variable->owner;
        if (!field_seats_[i].plane && owner.empty()) owner = array.variable->name;
      }
    }
  }

  // Names say only what tells the fields of one file apart, which may not be what keeps them from
  // matching.
  void explain_lone_fields() {
    const auto is_lone = [&](std::size_t i) {
      const FieldSeat& seat = field_seats_[i];
      return !seat.plane && !seat.is_ambiguous &&
             settings_.selection.includes(*fields_[i].variable);
    };
    std::vector<bool> has_array(fields_.size());
    bool is_explained = false;
    for (const Array& array : arrays_) {
      for (const std::size_t i : *array.candidates) has_array[i] = true;
      const auto seats =
          std::span(plane_seats_).subspan(array.first_seat, array.stack.planes.size());
      const auto plane = std::ranges::find_if(
          seats, [](const PlaneSeat& seat) { return !seat.field && !seat.is_ambiguous; });
      const auto field = std::ranges::find_if(*array.candidates, is_lone);
      if (is_explained || plane == seats.end() || field == array.candidates->end()) continue;
      is_explained = true;
      const Stack::Plane& example = array.stack.planes[plane - seats.begin()];
      const std::string& statistic = example.position.statistic;
      contents_.notes.push_back(fmt::format(
          "no plane lies where {} does ({}), and no field where {}{} does{}",
          fields_[*field].variable->name, fields_[*field].site->text, array.variable->name,
          example.label, statistic.empty() ? "" : " (" + statistic + ")"));
    }
    std::erase_if(strangers_, [&](const Variable* variable) {
      return variable->shape.size() < 2 || sources_.contains(variable);
    });
    for (std::size_t i = 0; i < fields_.size() && !strangers_.empty(); ++i) {
      if (has_array[i] || !is_lone(i)) continue;
      contents_.notes.push_back(fmt::format(
          "no variable is called {0}; pair one with those fields as with --rename '{1}={0}'",
          fields_[i].site->names.front(), strangers_.front()->name));
      return;
    }
  }

  // A plane has its field's meaning, so the array's own is kept for other files of arrays.
  static void add_attributes(const Variable& array, std::vector<Variable>& auxiliary) {
    for (std::size_t i = 0; array.meaning && i < array.meaning->size(); ++i) {
      const Property& property = (*array.meaning)[i];
      Variable& attribute = auxiliary.emplace_back(
          texts_in_memory(array.name + "@" + property.name, {}, {property_text(property)}));
      attribute.owner = array.name;
      attribute.is_attribute = true;
    }
  }

  Contents& contents_;
  const std::vector<Field>& fields_;
  const Settings& settings_;
  // One field against one variable, which need not say what it is.
  bool is_plain_ = false;
  const std::vector<std::size_t> only_field_ = {0};

  std::deque<Array> arrays_;
  std::set<std::string> arrays_named_;
  std::vector<const Variable*> strangers_;
  std::set<const Variable*> sources_;
  std::vector<FieldSeat> field_seats_;
  std::vector<PlaneSeat> plane_seats_;
  // With why it cannot be checked, if so.
  std::map<std::tuple<const void*, const Variable*, const Variable*, Shape, Shape>,
           std::pair<GridCheck, std::string>>
      grids_;

  std::vector<Variable> planes_;
  // The variables that each is about.
  std::map<std::string, std::set<std::string>> notes_;
  Schedule schedule_;
  std::uint64_t shared_bytes_ = 0;
};

}  // namespace

Schedule recast_as_fields(Contents& contents, const Fields& fields, const Settings& settings) {
  return Recaster(contents, fields, settings).run();
}

void follow(const Schedule& schedule, Contents& contents) {
  if (schedule.empty()) return;
  std::ranges::stable_sort(contents.variables, {}, [&](const Variable& variable) {
    const auto found = schedule.find(variable.name);
    return found == schedule.end() ? SIZE_MAX : found->second;
  });
}

}  // namespace repdiff
