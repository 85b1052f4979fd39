#include "formats/grib/description.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "formats/grib/library.h"
#include "formats/grib/parameter.h"
#include "formats/grib/product.h"

namespace repdiff::grib {
namespace {

// By code table 4.5.
const char* units_of_surface(int type) {
  const auto is = [&](auto... types) { return ((type == types) || ...); };
  if (is(100, 108)) return "Pa";
  if (is(102, 103)) return "m";
  if (is(106, 160)) return "m down";
  if (is(20, 107)) return "K";
  return is(104, 105, 111, 118, 119, 150) ? "level" : "";
}

Level level_of(const Identity& identity) {
  Level level{identity.surface_type(), units_of_surface(identity.first.type), identity.first.value};
  if (identity.first.value && identity.second.value)
    level.bounds = {*identity.first.value, *identity.second.value};
  return level;
}

PlaneCoordinates coordinates_of(const Identity& identity, const Identity& common) {
  PlaneCoordinates position;
  const auto reference = static_cast<double>(identity.reference_time);
  position.reference_time = reference;
  if (common.end) {
    position.lead_time = static_cast<double>(*common.end);
    position.valid_time = reference + *position.lead_time;
    if (common.start)
      position.period = {reference + static_cast<double>(*common.start), *position.valid_time};
  }
  position.statistic = common.statistic;
  const auto member = std::ranges::find(identity.details, "member", &TextKey::name);
  // NCEP's GRIB 1 has a type before the number.
  if (member != identity.details.end())
    position.member = std::strtod(member->text.c_str() + (member->text.find(':') + 1), nullptr);
  position.level = level_of(identity);
  return position;
}

std::string time_text(std::int64_t seconds) {
  const std::chrono::sys_seconds time{std::chrono::seconds(seconds)};
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const auto clock = static_cast<int>((time - day).count());
  return Date{int{date.year()},
              static_cast<int>(unsigned{date.month()}),
              static_cast<int>(unsigned{date.day()}),
              clock / 3600,
              clock / 60 % 60,
              clock % 60}
      .text();
}

// What CDO calls a parameter that has no name; in GRIB 1, with its table.
std::string numbered_name(const Identity& identity) {
  const auto key = [&](const char* name) { return identity.keys.find(name).value_or(0); };
  if (identity.edition == 1)
    return fmt::format("var{}.{}", key("indicatorOfParameter"), key("table2Version"));
  return fmt::format("param{}.{}.{}", key("parameterNumber"), key("parameterCategory"),
                     key("discipline"));
}

}  // namespace

FieldDescription description_of(const std::shared_ptr<const Source>& source) {
  const Identity identity = identify(HeaderReader(*source->file).read(source->field));
  const Parameter parameter(*source->file, source->field, identity);
  const Identity common = parameter.common_identity();
  FieldDescription field;
  field.names = {parameter.short_name(), parameter.find("cfVarName"), numbered_name(identity)};
  std::erase(field.names, "");
  field.units = parameter.find("units");
  field.position = coordinates_of(identity, common);
  field.implied_level = level_of(common);
  field.text = fmt::format("date {}, step {}", identity.date, common.step);
  if (common.end) {
    field.time_text = time_text(identity.reference_time + *common.end);
    field.text += ", valid at " + field.time_text;
  }
  if (!common.statistic.empty()) field.text += ", " + common.statistic;
  if (field.position.member) field.text += fmt::format(", member {}", *field.position.member);
  field.points = [source] {
    return locate_with_library(*source->file, source->field, element_count(source->shape));
  };
  return field;
}

}  // namespace repdiff::grib
