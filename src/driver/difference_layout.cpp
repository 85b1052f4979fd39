#include "driver/difference_layout.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "array/views.h"
#include "dataset/metadata.h"
#include "formats/io/memory_variable.h"
#include "formats/netcdf/index.h"
#include "model/text.h"

namespace repdiff {
namespace {

using Attributes = std::vector<netcdf::Header::Attribute>;
// Numbers of the header's dimensions.
using Axes = std::vector<std::size_t>;

constexpr double kDefaultFill = 0x1.ep122;  // NetCDF's, for f32 and f64 alike

struct Differing {
  const Match* match;
  const Statistics* numbers;
};

// Each field of a series stands alone, so that --by does not change the file.
std::vector<Differing> differing_matches(const Pair& pair, const FileResult& result) {
  std::vector<Differing> all;
  for (std::size_t i = 0; i < pair.series.size(); ++i) {
    const Series& series = pair.series[i];
    const VariableResult& variable = result.variables.at(i);
    if (!variable.measured || variable.dtype == DType::text) continue;
    for (std::size_t n = 0; n < series.matches.size(); ++n) {
      const Statistics& numbers =
          series.labels.empty() ? variable.judgement.statistics : variable.slices.value().all.at(n);
      if (numbers.differing + numbers.mismatched > 0) all.push_back({series.matches[n], &numbers});
    }
  }
  return all;
}

// Whether f32 resolves differences up to `greatest` as finely as this side resolves its values.
bool is_f32_enough(const Variable& side, double greatest) {
  if (side.step > 0) return side.step > 1e-30 && greatest < side.step * 0x1p23;
  return is_float(side.dtype) ? size_of(side.dtype) <= 4 : greatest < 0x1p24;
}

// A difference of times has no epoch, and viewers take whatever is in degrees north for an axis.
std::string units_of_difference(const std::string& units, bool is_coordinate) {
  if (is_coordinate && units.starts_with("degree")) return "degrees";
  return units.substr(0, units.find(" since "));
}

void add_text(Attributes& attributes, const std::string& name, const std::string& text) {
  if (!text.empty()) attributes.push_back({name, text});
}

// The values along one axis of a plane, if they do not vary along the other; else none.
std::vector<double> along_only(std::size_t axis, const Shape& shape,
                               const std::vector<double>& all) {
  if (shape.size() != 2) return {};
  std::vector<double> line(shape[axis]);
  for (std::size_t i = 0; i < line.size(); ++i) line[i] = all[axis == 0 ? i * shape[1] : i];
  for (std::size_t row = 0; row < shape[0]; ++row) {
    for (std::size_t column = 0; column < shape[1]; ++column) {
      if (all[row * shape[1] + column] != line[axis == 0 ? row : column]) return {};
    }
  }
  return line;
}

class LayoutBuilder {
 public:
  explicit LayoutBuilder(const Pair& pair) : index_(*pair.a) {
    for (const Match& match : pair.matches) {
      if (match.a != nullptr && !match.start.empty()) starts_[match.a->name] = match.start;
    }
    for (const Variable& variable : pair.a->variables) {
      reserved_.insert(variable.name);
      if (variable.name.starts_with(variable.owner + "@") && variable.error.empty() &&
          variable.dtype != DType::text && variable.dtype != DType::f128)
        attributes_[variable.owner].numbers.push_back(&variable);
      if (!variable.describe_field)
        reserved_.insert(variable.dimensions.begin(), variable.dimensions.end());
    }
    for (const TextAttribute& each : pair.a->attributes) {
      if (each.name.starts_with(each.owner + "@")) attributes_[each.owner].texts.push_back(&each);
    }
  }

  DifferenceLayout build(const std::vector<Differing>& all) && {
    // Coordinates come first, since they keep their names.
    std::vector<Grid> grids;
    grids.reserve(all.size());
    for (const Differing& each : all) grids.push_back(grid_of(*each.match));
    for (std::size_t i = 0; i < all.size(); ++i) add_difference(all[i], grids[i]);
    return std::move(layout_);
  }

 private:
  // Where a variable's values lie.
  struct Grid {
    Axes axes;
    // Those that name other variables.
    Attributes attributes{};
  };

  struct OwnAttributes {
    std::vector<const TextAttribute*> texts;
    std::vector<const Variable*> numbers;
  };

  // A's variable that `user` calls `name`, cut as `user` is by --slice; null if there is none.
  const Variable* find_coordinate(const Variable& user, const std::string& name) {
    const Variable* own = index_.find(user, name);
    if (own == nullptr || !own->read_error().empty()) return nullptr;
    const auto start = starts_.find(user.name);
    if (start == starts_.end()) return own;
    Box box = Box::whole(own->shape);
    for (std::size_t axis = 0; axis < own->dimensions.size(); ++axis) {
      const std::size_t along =
          std::ranges::find(user.dimensions, own->dimensions[axis]) - user.dimensions.begin();
      if (along == user.dimensions.size()) continue;
      box.start[axis] = start->second[along];
      box.count[axis] = user.shape[along];
      if (box.start[axis] + box.count[axis] > own->shape[axis]) return nullptr;
    }
    if (box.count == own->shape) return own;
    const Variable*& cut = sections_[{own, box.start, box.count}];
    if (cut == nullptr)
      cut = &layout_.synthetic.emplace_back(own->with(section_of(*own, box, 0, box.count.size())));
    starts_.try_emplace(own->name, box.start);
    return cut;
  }

  // A legal name that nothing has yet. Only A's own variables and dimensions get A's names.
  std::string claim(const std::string& wanted, bool is_own) {
    const std::string legal = netcdf::legal_name(wanted);
    std::string name = legal;
    const auto is_free = [&] {
      return ((is_own && name == wanted) || !reserved_.contains(name)) && !taken_.contains(name);
    };
    while (!is_free()) name = fmt::format("{}_{}", legal, ++repeats_[legal] + 1);
    taken_.insert(name);
    return name;
  }

  std::size_t add_dimension(const std::string& name, std::uint64_t length) {
    layout_.header.dimensions.push_back({name, length});
    return layout_.header.dimensions.size() - 1;
  }

  std::size_t add_array(netcdf::Header::Array array) {
    layout_.header.arrays.push_back(std::move(array));
    return layout_.header.arrays.size() - 1;
  }

  std::size_t dimension_of(const Variable& user, std::size_t axis) {
    const std::string name = user.dimensions.empty() ? "" : user.dimensions[axis];
    const std::uint64_t length = user.shape[axis];
    const Variable* coordinate = find_coordinate(user, name);
    if (coordinate != nullptr &&
        (coordinate->dimensions != std::vector{name} || coordinate->shape[0] != length ||
         coordinate->dtype == DType::text))
      coordinate = nullptr;
    // Groups may each have a dimension of one name.
    const std::string wanted = name.empty() ? fmt::format("axis{}", axis) : name;
    const auto [entry, is_new] = dimensions_.try_emplace({wanted, length, coordinate});
    if (!is_new) return entry->second;
    const std::string own = claim(wanted, !name.empty());
    entry->second = add_dimension(own, length);
    if (coordinate != nullptr) add_copy(*coordinate, own, {entry->second}, false);
    return entry->second;
  }

  Axes axes_of(const Variable& variable) {
    Axes axes;
    for (std::size_t axis = 0; axis < variable.shape.size(); ++axis)
      axes.push_back(dimension_of(variable, axis));
    return axes;
  }

  // Its name in the file.
  std::string copy(const Variable& variable, bool may_be_masked) {
    const Axes axes = variable.dtype == DType::text ? Axes() : axes_of(variable);
    if (!copies_.contains(variable.name))
      add_copy(variable, claim(variable.name, true), axes, may_be_masked);
    return copies_.at(variable.name);
  }

  void add_copy(const Variable& variable, const std::string& name, const Axes& axes,
                bool may_be_masked) {
    copies_.emplace(variable.name, name);
    const DType type = variable.dtype == DType::f32 ? DType::f32 : DType::f64;
    const std::size_t array = add_array({name, type, axes});
    // A grid mapping may be a character, but only its attributes count.
    if (variable.dtype != DType::text)
      layout_.contents.push_back({array, &variable, nullptr, kDefaultFill});
    Attributes attributes = attributes_of(variable);
    if (may_be_masked) attributes.push_back({"_FillValue", "", {kDefaultFill}, type});
    if (name != variable.name) attributes.push_back({"original_name", variable.name});
    add_text(attributes, "bounds", copy_named(variable, "bounds"));
    add_text(attributes, "climatology", copy_named(variable, "climatology"));
    layout_.header.arrays[array].attributes = std::move(attributes);
  }

  // Without those that name other variables, or are about how the values were stored.
  Attributes attributes_of(const Variable& variable) const {
    std::set<std::string> left_out = {
        "bounds",        "climatology",         "coordinates",   "grid_mapping", "formula_terms",
        "cell_measures", "ancillary_variables", "original_name", "_FillValue",   "valid_range",
        "valid_min",     "valid_max",           "CLASS",         "NAME",         "DIMENSION_LIST"};
    const auto is_wanted = [&](const std::string& name) {
      return netcdf::legal_name(name) == name && left_out.insert(name).second;
    };
    Attributes attributes;
    for (const Property& each :
         variable.required_attributes ? *variable.required_attributes : Properties()) {
      if (is_wanted(each.name)) attributes.push_back({each.name, each.text, each.numbers});
    }
    const auto found = attributes_.find(variable.name);
    if (found == attributes_.end()) return attributes;
    const std::size_t prefix = variable.name.size() + 1;
    for (const TextAttribute* each : found->second.texts) {
      if (const std::string name = each->name.substr(prefix); is_wanted(name))
        attributes.push_back({name, each->text});
    }
    for (const Variable* each : found->second.numbers) {
      if (const std::string name = each->name.substr(prefix); is_wanted(name))
        attributes.push_back({name, "", all_numbers(*each)});
    }
    return attributes;
  }

  // Whether it is as long as `user` along their dimensions, and has only `extra` others.
  static bool fits(const Variable& coordinate, const Variable& user, std::size_t extra) {
    std::size_t shared = 0;
    for (std::size_t axis = 0; axis < coordinate.dimensions.size(); ++axis) {
      const auto found = std::ranges::find(user.dimensions, coordinate.dimensions[axis]);
      if (found == user.dimensions.end()) continue;
      if (user.shape[found - user.dimensions.begin()] != coordinate.shape[axis]) return false;
      ++shared;
    }
    return coordinate.shape.size() == shared + extra && element_count(coordinate.shape) > 0 &&
           coordinate.dtype != DType::text;
  }

  // Copies the variables that an attribute names, as far as they fit, and returns their new names.
  std::string copy_named(const Variable& user, const std::string& attribute) {
    const std::string text = index_.text(user, attribute);
    const bool has_vertices = attribute == "bounds" || attribute == "climatology";
    std::string names;
    for (std::string_view word : split(text, ' ')) {
      // As in "crs: x y".
      const bool has_colon = word.ends_with(':');
      if (has_colon) word.remove_suffix(1);
      const Variable* named = find_coordinate(user, std::string(word));
      if (named == nullptr) continue;
      const bool is_mapping = attribute == "grid_mapping" &&
                              (has_colon || text.find(':') == text.npos) &&
                              element_count(named->shape) == 1;
      if (!is_mapping && !fits(*named, user, has_vertices ? 1 : 0)) continue;
      names += (names.empty() ? "" : " ") + copy(*named, attribute == "coordinates") +
               (has_colon ? ":" : "");
    }
    return names;
  }

  Grid grid_of(const Match& match) {
    const Variable& a = *match.a;
    if (a.describe_field) {
      const Properties& grid = a.required_attributes ? *a.required_attributes : Properties();
      const auto [entry, is_new] =
          field_grids_.try_emplace(identity_text(grid) + shape_text(a.shape));
      if (is_new) entry->second = grid_of_field(match);
      return entry->second;
    }
    if (a.role == Role::coordinate && !match.is_broadcast) copy(a, false);
    Grid grid{axes_of(a.dimensions.empty() ? *match.b : a)};
    for (const char* name : {"coordinates", "grid_mapping"})
      add_text(grid.attributes, name, copy_named(a, name));
    return grid;
  }

  Grid grid_of_field(const Match& match) {
    const Variable& field = *match.a;
    Points points;
    try {
      points = field.describe_field()->points();
    } catch (const Error&) {
      // Spherical harmonics, for one, lie nowhere.
    }
    if (!match.start.empty() && !match.is_broadcast &&
        points.latitudes.size() == element_count(match.source->shape)) {
      const Box box{match.start, field.shape};
      for (std::vector<double>* all : {&points.latitudes, &points.longitudes}) {
        for (std::size_t i = 0; i < element_count(box.count); ++i)
          (*all)[i] = (*all)[box.position_in(match.source->shape, i)];
        all->resize(element_count(box.count));
      }
    }
    if (points.latitudes.size() != element_count(field.shape)) return {axes_of(field)};
    const auto hash = [](const std::vector<double>& all) {
      return std::hash<std::string_view>()(
          {reinterpret_cast<const char*>(all.data()), all.size() * sizeof(double)});
    };
    // Fields whose required attributes differ may still share their points.
    const auto [entry, is_new] =
        point_grids_.try_emplace({field.shape, hash(points.latitudes), hash(points.longitudes)});
    if (is_new) entry->second = add_points(field, std::move(points));
    return entry->second;
  }

  Grid add_points(const Variable& field, Points points) {
    const std::string lat = claim("lat", false);
    const std::string lon = claim("lon", false);
    for (const std::size_t axis : {0, 1}) {
      const std::vector<double> latitudes = along_only(axis, field.shape, points.latitudes);
      std::vector<double> longitudes = along_only(1 - axis, field.shape, points.longitudes);
      if (latitudes.empty() || longitudes.empty()) continue;
      // An axis must not jump where it crosses the meridian.
      for (std::size_t i = 1; i < longitudes.size(); ++i)
        longitudes[i] -= 360 * std::round((longitudes[i] - longitudes[i - 1]) / 360);
      const std::size_t y = add_dimension(lat, latitudes.size());
      const std::size_t x = add_dimension(lon, longitudes.size());
      add_degrees(lat, "latitude", {y}, latitudes);
      add_degrees(lon, "longitude", {x}, longitudes);
      return {axis == 0 ? Axes{y, x} : Axes{x, y}};
    }
    Axes axes;
    for (const std::uint64_t length : field.shape) {
      const char* name = field.shape.size() == 1 ? "point" : axes.empty() ? "y" : "x";
      axes.push_back(add_dimension(claim(name, false), length));
    }
    add_degrees(lat, "latitude", axes, std::exchange(points.latitudes, {}));
    add_degrees(lon, "longitude", axes, points.longitudes);
    return {axes, {{"coordinates", lat + " " + lon}}};
  }

  void add_degrees(const std::string& name, const std::string& quantity, const Axes& axes,
                   const std::vector<double>& degrees) {
    const auto bytes = std::as_bytes(std::span(degrees));
    const Variable& values = layout_.synthetic.emplace_back(
        numbers_in_memory(name, DType::f64, {degrees.size()}, {bytes.begin(), bytes.end()}));
    const Attributes attributes = {
        {"units", quantity == "latitude" ? "degrees_north" : "degrees_east"},
        {"standard_name", quantity}};
    layout_.contents.push_back(
        {add_array({name, DType::f64, axes, attributes}), &values, nullptr, kDefaultFill});
  }

  void add_difference(const Differing& differing, const Grid& grid) {
    const Variable& a = *differing.match->a;
    const Variable& b = *differing.match->b;
    const std::string& original = differing.match->named->name;
    const bool is_coordinate = a.role == Role::coordinate || copies_.contains(a.name);
    const std::string name =
        claim(is_coordinate ? netcdf::legal_name(original) + "_diff" : original, !is_coordinate);

    const double greatest = std::max(-differing.numbers->min_diff, differing.numbers->max_diff);
    // Where one side holds a fill value that it does not declare, the difference is that value.
    const bool is_huge = greatest > 1e36;
    const double fill = is_huge ? 1.5e308 : kDefaultFill;
    const DType type = !is_huge && is_f32_enough(a, greatest) && is_f32_enough(b, greatest)
                           ? DType::f32
                           : DType::f64;

    Attributes attributes = {{"_FillValue", "", {fill}, type}};
    const auto field = a.describe_field ? a.describe_field() : nullptr;
    add_text(attributes, "long_name", field ? original : index_.text(a, "long_name"));
    add_text(attributes, "units",
             units_of_difference(field ? field->units : index_.text(a, "units"), is_coordinate));
    if (field) add_text(attributes, "comment", field->text);
    if (name != original) add_text(attributes, "original_name", original);
    attributes.insert(attributes.end(), grid.attributes.begin(), grid.attributes.end());
    layout_.contents.push_back({add_array({name, type, grid.axes, attributes}), &a, &b, fill});
    if (differing.numbers->mismatched > 0) layout_.contents.back().flags = add_flags(name, grid);
  }

  // Viewers draw a NaN as they do a fill value, so mismatches need a picture of their own.
  std::size_t add_flags(const std::string& of, const Grid& grid) {
    const std::string name = claim(of + "_mismatch", false);
    layout_.header.arrays.back().attributes.push_back({"ancillary_variables", name});
    Attributes attributes = {{"long_name", "NaN, infinity or a mask on one side only of " + of},
                             {"flag_values", "", {0, 1}, DType::i8},
                             {"flag_meanings", "matched mismatched"}};
    attributes.insert(attributes.end(), grid.attributes.begin(), grid.attributes.end());
    return add_array({name, DType::i8, grid.axes, attributes});
  }

  Conventions::Index index_;
  // Of the variables that are cut.
  std::unordered_map<std::string_view, Shape> starts_;
  std::map<std::tuple<const Variable*, Shape, Shape>, const Variable*> sections_;
  std::unordered_map<std::string_view, OwnAttributes> attributes_;
  // Variables and dimensions draw on the same names, since one that they share marks a coordinate.
  std::set<std::string_view> reserved_;
  std::set<std::string> taken_;
  std::map<std::string, std::size_t> repeats_;
  // From A's names to the file's.
  std::map<std::string, std::string> copies_;
  std::map<std::tuple<std::string, std::uint64_t, const Variable*>, std::size_t> dimensions_;
  std::map<std::string, Grid> field_grids_;
  std::map<std::tuple<Shape, std::size_t, std::size_t>, Grid> point_grids_;
  DifferenceLayout layout_;
};

}  // namespace

DifferenceLayout lay_out_difference(const Pair& pair, const FileResult& result) {
  const std::vector<Differing> differing = differing_matches(pair, result);
  DifferenceLayout layout;
  if (!differing.empty())
    layout = naming_file(pair.a->label, [&] { return LayoutBuilder(pair).build(differing); });
  layout.header.attributes = {{"Conventions", "CF-1.8"},
                              {"title", pair.a->label + " minus " + pair.b->label},
                              {"source", std::string(kDifferenceSource)}};
  return layout;
}

}  // namespace repdiff
