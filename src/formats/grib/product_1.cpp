// The product definition section of GRIB 1.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/grib/octets.h"
#include "formats/grib/product.h"

namespace repdiff::grib {
namespace {

struct LevelType {
  int grib1_type;
  int type;
  int scale = 0;  // the stored value counts units of 10^-scale
  bool is_layer = false;
};

constexpr auto kLevelTypes = std::to_array<LevelType>({
    {20, 20, 2},          {100, 100, -2},       {101, 100, -3, true}, {102, 101},
    {103, 102},           {104, 102, -2, true}, {105, 103},           {106, 103, -2, true},
    {107, 104, 4},        {108, 104, 2, true},  {109, 105},           {110, 105, 0, true},
    {111, 106, 2},        {112, 106, 2, true},  {113, 107},           {115, 108, -2},
    {116, 108, -2, true}, {117, 109, 9},        {119, 111, 4},        {120, 111, 2, true},
    {125, 103, 2},        {160, 160},           {200, 200},
});

LevelType translate_level_type(int grib1_type, const Identity& identity) {
  if (grib1_type >= 1 && grib1_type <= 9) return {grib1_type, grib1_type};
  constexpr int kEcmwfPascals = 210;
  if (grib1_type == kEcmwfPascals && identity.centre == kEcmwf) return {grib1_type, 100};
  const auto* known = std::ranges::find(kLevelTypes, grib1_type, &LevelType::grib1_type);
  if (known != kLevelTypes.end()) return *known;
  return {grib1_type, Surface::kOnlyInEdition1 + grib1_type};
}

void read_level(Octets& in, Identity& identity) {
  const LevelType kind = translate_level_type(in.at(10).code(), identity);
  const int both = in.code(2);
  identity.keys.set("indicatorOfTypeOfLevel", kind.grib1_type);
  if (!kind.is_layer) {
    identity.keys.set("level", both);
    identity.first = Surface::scaled(kind.type, kind.scale, both);
    return;
  }
  const auto bound = [&](int value) {
    return value == 255 ? Surface{kind.type} : Surface::scaled(kind.type, kind.scale, value);
  };
  identity.keys.set("level", both >> 8);
  identity.keys.set("topLevel", both >> 8);
  identity.keys.set("bottomLevel", both & 255);
  identity.first = bound(both >> 8);
  identity.second = bound(both & 255);
}

// The editions' tables of time units differ from code 13 on.
Duration duration(std::int64_t count, int unit) {
  if (unit == 13 || unit == 14) return {count * 15 * (unit - 12), Duration::kMinute};
  return {count, unit == 254 ? Duration::kSecond : unit};
}

void read_step(Octets& in, Identity& identity) {
  const int unit = in.at(18).code();
  const int p1 = in.code();
  const int p2 = in.code();
  const int indicator = in.code();
  const int averaged = in.code(2);
  identity.keys.set("timeRangeIndicator", indicator);
  if (const int missing = in.code(); missing != 0 && indicator > 1 && indicator != 10)
    identity.required_attributes.push_back({"missingFromStatistic", std::to_string(missing)});
  const Duration first = duration(indicator == 10 ? p1 << 8 | p2 : p1, unit);
  identity.step = first.text();
  identity.end = first.seconds();
  if (indicator <= 1 || indicator == 10) return;
  identity.step += "-" + duration(p2, unit).text();
  if (indicator <= 5) {
    identity.start = first.seconds();
    identity.end = duration(p2, unit).seconds();
  }
  if (indicator == 2) {
    identity.statistic = kUnnamedStatistic;
  } else if (indicator <= 5) {
    identity.statistic =
        statistic_name(std::array{kAverage, kAccumulation, kDifference}.at(indicator - 3));
  } else {
    identity.statistic = fmt::format("timeRange{}x{}", indicator, averaged);
  }
}

}  // namespace

void read_product_1(const Headers& headers, Identity& identity) {
  Octets in(headers.product, "product");
  const int table = in.at(4).code();
  identity.centre = in.code();
  identity.provenance.push_back({"generating process", std::to_string(in.code())});
  const int number = in.at(9).code();
  identity.parameter = fmt::format("{}.{}", table, number);
  identity.keys.set("table2Version", table);
  identity.keys.set("indicatorOfParameter", number);
  read_level(in, identity);

  const int century = in.at(25).code();
  identity.subcentre = in.code();
  const int year = 100 * (century - 1) + in.at(13).code();
  const Date date{year, in.code(), in.code(), in.code(), in.code(), 0};
  identity.date = date.text();
  identity.reference_time = date.seconds();
  read_step(in, identity);
}

}  // namespace repdiff::grib
