#include "formats/grib/identity.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "formats/grib/octets.h"
#include "formats/grib/product.h"

namespace repdiff::grib {
namespace {

constexpr int kTopOfAtmosphere = 8;
constexpr int kIsobaric = 100;

struct SurfaceKind {
  int type;
  std::string_view name;  // as ecCodes has it
  bool has_value = true;
};

constexpr auto kSurfaceKinds = std::to_array<SurfaceKind>({
    {1, "surface", false},
    {2, "cloudBase", false},
    {3, "cloudTop", false},
    {4, "isothermZero", false},
    {5, "adiabaticCondensation", false},
    {6, "maxWind", false},
    {7, "tropopause", false},
    {8, "nominalTop", false},
    {9, "seaBottom", false},
    {10, "atmosphere", false},
    {17, "mostUnstableParcel", false},
    {18, "mixedLayerParcel"},
    {20, "isothermal"},
    {100, "isobaric"},
    {101, "meanSea", false},
    {102, "heightAboveSea"},
    {103, "heightAboveGround"},
    {104, "sigma"},
    {105, "hybrid"},
    {106, "depthBelowLand"},
    {107, "theta"},
    {108, "pressureFromGround"},
    {109, "potentialVorticity"},
    {111, "eta"},
    {114, "snow"},
    {118, "hybridHeight"},
    {119, "hybridPressure"},
    {150, "generalVertical"},
    {151, "soil"},
    {152, "seaIce"},
    {160, "depthBelowSea"},
    {162, "lakeBottom", false},
    {166, "mixingLayer", false},
    {168, "oceanModel"},
    {200, "atmosphereSingleLayer", false},
});

const SurfaceKind* kind_of(int type) {
  const auto* kind = std::ranges::find(kSurfaceKinds, type, &SurfaceKind::type);
  return kind == kSurfaceKinds.end() ? nullptr : kind;
}

std::string surface_name(int type) {
  if (const SurfaceKind* kind = kind_of(type)) return std::string(kind->name);
  if (type >= Surface::kOnlyInEdition1) {
    return fmt::format("grib1LevelType{}", type - Surface::kOnlyInEdition1);
  }
  return type == Surface::kNone ? "" : fmt::format("levelType{}", type);
}

bool is_in_pascals(const Identity& identity) {
  return identity.second.type == Surface::kNone && identity.first.value.value_or(0) < 100;
}

}  // namespace

Surface Surface::scaled(int type, std::optional<std::int64_t> scale,
                        std::optional<std::int64_t> value) {
  if (type == kNone || !value) return {type};
  // Some centres write 0 where there is no value.
  const SurfaceKind* kind = kind_of(type);
  if (*value == 0 && kind != nullptr && !kind->has_value) return {type};
  return {type, unscaled(*value, scale.value_or(0))};
}

std::optional<std::int64_t> Keys::find(std::string_view name) const {
  for (const auto& [key, value] : values_) {
    if (key == name) return value;
  }
  return std::nullopt;
}

std::string Identity::level_type() const {
  const std::string name = surface_name(first.type);
  if (second.type == Surface::kNone) {
    if (first.type != kIsobaric) return surface_name(first.type);
    return name + (is_in_pascals(*this) ? "InPa" : "InhPa");
  }
  if (first.type == second.type) return name + "Layer";
  if (first.type == Surface::kGround && second.type == kTopOfAtmosphere) return "entireAtmosphere";
  return name + "-" + surface_name(second.type);
}

std::string Identity::surface_type() const {
  const SurfaceKind* kind = kind_of(first.type);
  return std::string(kind != nullptr ? kind->name : "");
}

std::string Identity::level() const {
  const auto text = [&](const Surface& surface) -> std::string {
    if (!surface.value) return "";
    const bool in_hectopascals = surface.type == kIsobaric && !is_in_pascals(*this);
    return fmt::format("{:.12g}", *surface.value / (in_hectopascals ? 100 : 1));
  };
  return second.value ? text(first) + "-" + text(second) : text(first);
}

TextKeys Identity::identity_keys() const {
  TextKeys all = {{"parameter", parameter}, {"level type", level_type()},
                  {"level", level()},       {"date", date},
                  {"step", step},           {"statistic", statistic}};
  all.insert(all.end(), details.begin(), details.end());
  all.push_back({"centre", subcentre == 0 ? std::to_string(centre)
                                          : fmt::format("{}.{}", centre, subcentre)});
  return all;
}

bool Identity::has(std::string_view detail) const {
  return std::ranges::find(details, detail, &TextKey::name) != details.end();
}

Identity identify(const Headers& headers) {
  Identity identity;
  identity.edition = headers.field.edition;
  (identity.edition == 1 ? read_product_1 : read_product_2)(headers, identity);
  read_local_keys(headers, identity);
  // The two editions list the details in different orders.
  std::ranges::stable_sort(identity.details, {}, &TextKey::name);
  return identity;
}

std::string Date::text() const {
  std::string text = fmt::format("{:04}-{:02}-{:02}T{:02}", year, month, day, hour);
  if (minute != 0 || second != 0) text += fmt::format(":{:02}", minute);
  if (second != 0) text += fmt::format(":{:02}", second);
  return text;
}

std::int64_t Date::seconds() const {
  const std::chrono::sys_days midnight = std::chrono::year(year) / month / day;
  const std::int64_t days = midnight.time_since_epoch().count();
  return ((days * 24 + hour) * 60 + minute) * 60 + second;
}

std::optional<std::int64_t> Duration::seconds() const {
  constexpr std::array<std::int64_t, 14> kSeconds = {60, 3600, 86400, 0,     0,     0,     0,
                                                     0,  0,    0,     10800, 21600, 43200, 1};
  if (count == 0) return 0;
  const std::int64_t each = unit < std::ssize(kSeconds) ? kSeconds.at(unit) : 0;
  return each == 0 ? std::nullopt : std::optional(count * each);
}

std::string Duration::text() const {
  constexpr int kMonth = 3;
  constexpr int kYear = 4;
  if (const auto total = seconds()) {
    if (*total % 3600 == 0) return fmt::format("{}h", *total / 3600);
    return *total % 60 == 0 ? fmt::format("{}m", *total / 60) : fmt::format("{}s", *total);
  }
  if (unit == kMonth || unit == kYear)
    return fmt::format("{}{}", count, unit == kYear ? "y" : "mo");
  return fmt::format("{}unit{}", count, unit);
}

std::string statistic_name(std::int64_t code) {
  constexpr std::array kNames = {"avg", "accum", "max", "min", "diff", "rms", "sd", "cov"};
  return code >= 0 && code < std::ssize(kNames) ? kNames.at(code) : std::to_string(code);
}

}  // namespace repdiff::grib
