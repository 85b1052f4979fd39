// Reads the coordinates of an array's planes, by the CF conventions and by what CDO, cfgrib and
// grib_to_netcdf add to them.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <sstream>

#include "dataset/calendar.h"
#include "formats/io/memory_variable.h"
#include "formats/netcdf/index.h"
#include "model/text.h"

namespace repdiff {
namespace {

using Index = Conventions::Index;

// In the order in which they name a plane.
enum class Axis : std::uint8_t { time, reference, lead, member, level, latitude, longitude, other };

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> all) {
  return std::ranges::find(all, text) != all.end();
}

// Level::units, and the factor that leads to them.
std::pair<std::string, double> level_units(const std::string& units) {
  const std::string name = lower_case(units);
  if (is_one_of(name, {"pa", "pascal", "pascals"})) return {"Pa", 1};
  if (is_one_of(name, {"hpa", "mb", "mbar", "millibar", "millibars"})) return {"Pa", 100};
  if (is_one_of(name, {"m", "meter", "meters", "metre", "metres"})) return {"m", 1};
  if (name == "cm" || name == "km") return {"m", name == "cm" ? 0.01 : 1000};
  return {name == "1" ? "" : units, 1};
}

// Level::type, from ecCodes' or CDO's name for it.
std::string level_type(std::string name) {
  if (name == "toa") return "nominalTop";
  if (name == "isotherm0") return "isothermZero";
  if (name == "cloudbase" || name == "cloudtop") return name[5] == 'b' ? "cloudBase" : "cloudTop";
  if (name.starts_with("isobaric")) return "isobaric";
  if (name.starts_with("atmosphere") || name == "entireAtmosphere") return "";
  if (name.ends_with("Layer")) name.resize(name.size() - 5);
  return name;
}

std::string statistic_in(const std::string& cell_methods) {
  const std::size_t at = cell_methods.find("time:");
  std::string method;
  if (at != std::string::npos) std::istringstream(cell_methods.substr(at + 5)) >> method;
  if (method == "mean") return "avg";
  if (method == "sum") return "accum";
  if (method == "standard_deviation") return "sd";
  if (method == "root_mean_square") return "rms";
  if (method == "maximum" || method == "minimum") return method.substr(0, 3);
  return method;
}

class PlaneIndexReader {
 public:
  PlaneIndexReader(const Index& file, const Variable& array, std::size_t rank)
      : file_(file),
        array_(array),
        outer_(array.shape.begin(), array.shape.end() - static_cast<std::ptrdiff_t>(rank)),
        stated_type_(file.text(array, "GRIB_typeOfLevel") + file.text(array, "level_type")) {}

  PlaneIndex read() && {
    constexpr std::uint64_t kMaxPlanes = 1 << 20;
    if (element_count(outer_) > kMaxPlanes) throw Error("it has more than 2^20 planes");
    PlaneIndex::Plane common;
    common.position.statistic = statistic_in(file_.text(array_, "cell_methods"));
    // cfgrib's "instant" is ignored, since it writes that for some GRIB 1 accumulations too.
    if (const std::string kind = file_.text(array_, "GRIB_stepType");
        is_one_of(kind, {"avg", "accum", "max", "min"}))
      common.position.statistic = kind;
    common.position.level.type = level_type(stated_type_);
    if (const Variable* member = file_.attribute(array_, "realization"))
      common.position.member = all_numbers(*member).at(0);
    result_.planes.assign(element_count(outer_), common);

    for (const std::string& dimension : array_.dimensions) add_coordinate(dimension);
    std::istringstream names(file_.text(array_, "coordinates"));
    for (std::string name; names >> name;) add_coordinate(name);
    for (const auto& [axis, coordinate] : coordinates_) {
      try {
        read_coordinate(axis, coordinate);
      } catch (const Error& error) {
        throw Error(fmt::format("its coordinate {}: {}", coordinate.variable->name, error.what()));
      }
    }
    if (const Variable* mapping = named_by(array_, "grid_mapping")) {
      // CDO leaves a rotated grid's axes behind when it adds latitudes and longitudes.
      for (const auto* axis : {mapping, file_.find(array_, "rlat"), file_.find(array_, "rlon")})
        add_source(axis);
    }
    result_.is_spectral = file_.text(array_, "CDI_grid_type") == "spectral";
    read_reduced_grid();
    make_labels_unique();
    return std::move(result_);
  }

 private:
  // cfgrib gives each variable the level coordinates of all, and GRIB_typeOfLevel names its own.
  bool names_level_coordinate() const { return file_.find(array_, stated_type_) != nullptr; }

  Axis axis_of(const Variable& variable) const {
    if (variable.dtype == DType::text) return Axis::other;
    const std::string name(hdf5::last_component(variable.name));
    const std::string standard = file_.text(variable, "standard_name");
    const std::string units = lower_case(file_.text(variable, "units"));
    const auto is_degrees = [&](const char* quantity, const char* abbreviation, char direction) {
      if (!standard.empty()) return standard == quantity;
      const std::size_t at = units.find_first_not_of("s_ ", 6);
      if (units.starts_with("degree") && at != std::string::npos) return units[at] == direction;
      return is_one_of(lower_case(name), {quantity, abbreviation});
    };
    if (is_degrees("latitude", "lat", 'n')) return Axis::latitude;
    if (is_degrees("longitude", "lon", 'e')) return Axis::longitude;
    if (standard == "forecast_reference_time") return Axis::reference;
    if (standard == "forecast_period" || (name == "step" && seconds_in(units))) return Axis::lead;
    if (standard == "time" || name == "time" || units.find(" since ") != std::string::npos)
      return Axis::time;
    if (standard == "realization" || is_one_of(name, {"number", "member", "realization"}))
      return Axis::member;
    if (names_level_coordinate()) return name == stated_type_ ? Axis::level : Axis::other;
    const bool is_level = file_.text(variable, "axis") == "Z" ||
                          !file_.text(variable, "positive").empty() ||
                          level_units(units).first == "Pa" ||
                          is_one_of(name, {"level", "lev", "plev", "height", "depth", "surface"});
    return is_level ? Axis::level : Axis::other;
  }

  // Of several coordinates of one kind, the first counts.
  void add_coordinate(const std::string& name) {
    const Variable* variable = file_.find(array_, name);
    if (variable == nullptr || variable == &array_) return;
    if (variable->dimensions.size() != variable->shape.size()) return;
    Coordinate coordinate{variable, Shape(array_.shape.size(), 0)};
    const Shape strides = dense_strides(variable->shape);
    std::size_t within_planes = 0;
    for (std::size_t i = 0; i < strides.size(); ++i) {
      const auto axis =
          static_cast<std::size_t>(std::ranges::find(array_.dimensions, variable->dimensions[i]) -
                                   array_.dimensions.begin());
      if (axis == array_.dimensions.size() || array_.shape[axis] != variable->shape[i]) return;
      coordinate.strides[axis] = strides[i];
      within_planes += axis >= outer_.size() ? 1 : 0;
    }
    const Axis axis = axis_of(*variable);
    const bool is_horizontal = axis == Axis::latitude || axis == Axis::longitude;
    if (is_horizontal ? within_planes < strides.size() : axis != Axis::other && within_planes > 0) {
      throw Error(fmt::format(
          "its coordinate {} lies along the wrong axis, since a field's grid must be its last "
          "dimensions; reorder them, as with `ncpdq -a`",
          variable->name));
    }
    if (axis != Axis::other) {
      coordinates_.emplace(axis, std::move(coordinate));
    } else if (within_planes == 0) {
      if (!names_level_coordinate()) result_.unknown_coordinates.push_back(variable);
    } else if (variable->dimensions == std::vector{name}) {
      add_source(variable);  // a projection's x or y
    }
  }

  const Variable* named_by(const Variable& owner, const char* attribute) const {
    return file_.find(owner, file_.text(owner, attribute));
  }

  void read_reduced_grid() {
    const Variable* latitudes = named_by(array_, "CDI_grid_latitudes");
    const Variable* lengths = named_by(array_, "CDI_grid_reduced_points");
    add_source(latitudes);
    add_source(lengths);
    if (latitudes == nullptr || lengths == nullptr || latitudes->shape != lengths->shape) return;
    const std::vector<double> rows = all_numbers(*lengths);
    const auto is_count = [](double length) { return length >= 0 && length == std::floor(length); };
    const std::uint64_t points = element_count(array_.shape) / element_count(outer_);
    if (!std::ranges::all_of(rows, is_count) ||
        std::accumulate(rows.begin(), rows.end(), 0.0) != static_cast<double>(points))
      return;
    result_.latitude = {latitudes, Shape(array_.shape.size(), 0)};
    result_.row_lengths = lengths;
  }

  void add_source(const Variable* variable) {
    if (variable != nullptr) result_.sources.push_back(variable);
  }

  // Calls set(position, value, bounds) for each plane, and adds the text that it returns to the
  // label.
  template <class Set>
  void for_each_plane(const Coordinate& coordinate, Set set) {
    const Variable& variable = *coordinate.variable;
    const std::vector<double> values = all_numbers(variable);
    const Variable* of_bounds = named_by(variable, "bounds");
    std::vector<double> bounds;
    if (of_bounds != nullptr && element_count(of_bounds->shape) == 2 * values.size()) {
      bounds = all_numbers(*of_bounds);
      add_source(of_bounds);
    }
    for (std::size_t i = 0; i < result_.planes.size(); ++i) {
      const Shape index = unravel(i, outer_);
      std::uint64_t at = 0;
      for (std::size_t axis = 0; axis < index.size(); ++axis)
        at += index[axis] * coordinate.strides[axis];
      PlaneIndex::Plane& plane = result_.planes[i];
      const std::string text =
          set(plane.position, values[at], bounds.empty() ? nullptr : &bounds[2 * at]);
      plane.label += fmt::format("/{}={}", hdf5::last_component(variable.name), text);
    }
  }

  void read_coordinate(Axis axis, const Coordinate& coordinate) {
    const Variable& variable = *coordinate.variable;
    add_source(&variable);
    if (axis == Axis::latitude || axis == Axis::longitude) {
      (axis == Axis::latitude ? result_.latitude : result_.longitude) = coordinate;
      return add_source(named_by(variable, "bounds"));
    }
    if (axis == Axis::level) return read_levels(coordinate);
    const std::string units = file_.text(variable, "units");
    if (axis == Axis::member || axis == Axis::lead) {
      const std::optional<double> unit = axis == Axis::lead ? seconds_in(units) : 1;
      if (!unit) throw Error(fmt::format("the units \"{}\" are not a length of time", units));
      return for_each_plane(
          coordinate, [&](PlaneCoordinates& position, double value, const double* /*bounds*/) {
            (axis == Axis::lead ? position.lead_time : position.member) = std::round(value * *unit);
            return number_text(value, 9);
          });
    }
    const TimeAxis times(units, file_.text(variable, "calendar"));
    for_each_plane(coordinate, [&](PlaneCoordinates& position, double value, const double* bounds) {
      TimeAxis::Time time = times.at(value);
      (axis == Axis::time ? position.valid_time : position.reference_time) = time.seconds;
      if (axis != Axis::time || bounds == nullptr) return time.text;
      const std::array period = {times.at(bounds[0]), times.at(bounds[1])};
      position.period = {period[0].seconds, period[1].seconds};
      return bounds[0] == bounds[1] ? time.text : period[0].text + ".." + period[1].text;
    });
  }

  void read_levels(const Coordinate& coordinate) {
    const Variable& variable = *coordinate.variable;
    const std::string standard = file_.text(variable, "standard_name");
    const std::string title = file_.text(variable, "long_name");
    const std::pair<std::string, double> scale = level_units(file_.text(variable, "units"));
    Level common{level_type(stated_type_), scale.first};
    const bool is_depth = file_.text(variable, "positive") == "down" ||
                          hdf5::last_component(variable.name) == "depth";
    if (common.units == "m" && is_depth) common.units = "m down";
    const bool is_hybrid = standard.find("hybrid_sigma_pressure") != std::string::npos;
    if (is_hybrid || standard == "model_level_number" || title == "model_level_number")
      common.units = "level";
    if (common.type.empty() && common.units == "Pa") common.type = "isobaric";
    if (common.type.empty() && common.units == "m") {
      if (standard == "height") common.type = "heightAboveGround";
      if (standard == "altitude" || title == "altitude") common.type = "heightAboveSea";
    }
    constexpr double kMostHectopascals = 1100;
    result_.pascals_per_unit = 100;
    for_each_plane(coordinate, [&](PlaneCoordinates& position, double value, const double* bounds) {
      position.level = common;
      position.level.value = value * scale.second;
      if (bounds != nullptr)
        position.level.bounds = {bounds[0] * scale.second, bounds[1] * scale.second};
      if (value > kMostHectopascals) result_.pascals_per_unit = 1;
      return number_text(value, 7);
    });
    if (is_hybrid) read_coefficients();
  }

  // CDO writes the hybrid coefficients of the interfaces, and their means for the levels between.
  void read_coefficients() {
    for (const std::string stem : {"hya", "hyb"}) {
      const Variable* interfaces = file_.find(array_, stem + "i");
      if (interfaces == nullptr) continue;
      add_source(interfaces);
      std::vector<double> values = all_numbers(*interfaces);
      result_.coefficients.insert(result_.coefficients.end(), values.begin(), values.end());
      const Variable* levels = file_.find(array_, stem + "m");
      if (levels == nullptr || values.empty()) continue;
      for (std::size_t i = 1; i < values.size(); ++i)
        values[i - 1] = (values[i - 1] + values[i]) / 2;
      values.pop_back();
      if (std::ranges::equal(values, all_numbers(*levels), same_coordinate)) add_source(levels);
    }
  }

  void make_labels_unique() {
    std::map<std::string, std::size_t> counts;
    for (const PlaneIndex::Plane& plane : result_.planes) ++counts[plane.label];
    for (std::size_t i = 0; i < result_.planes.size(); ++i) {
      std::string& label = result_.planes[i].label;
      if (counts[label] > 1) label += fmt::format("/plane={}", i);
    }
  }

  const Index& file_;
  const Variable& array_;
  Shape outer_;
  std::string stated_type_;
  std::map<Axis, Coordinate> coordinates_;
  PlaneIndex result_;
};

}  // namespace

Conventions::Conventions(const Dataset& dataset) : index_(std::make_unique<Index>(dataset)) {}
Conventions::~Conventions() = default;

std::vector<std::string> Conventions::names_of(const Variable& array) const {
  const std::string name(hdf5::last_component(array.name));
  std::vector<std::string> names = {array.name, name};
  // CDO numbers the variables of one parameter: t, t_2, t_3.
  const std::size_t end = name.find_last_not_of("0123456789");
  if (index_->is_from_cdo() && end < name.size() - 1 && name[end] == '_')
    names.push_back(name.substr(0, end));
  // CDO's var167 is another parameter in each table of GRIB 1.
  if (const Variable* table = index_->attribute(array, "table");
      table != nullptr && table->error.empty() && is_integer(table->dtype)) {
    for (const double number : all_numbers(*table))
      names.push_back(fmt::format("{}.{}", name.substr(0, name.find('_')), number));
  }
  return names;
}

PlaneIndex Conventions::plane_index_of(const Variable& array, std::size_t rank) const {
  return PlaneIndexReader(*index_, array, rank).read();
}

}  // namespace repdiff
