#include <algorithm>
#include <cmath>
#include <set>

#include "formats/grib/framing.h"
#include "formats/grib/parameter.h"
#include "grib/encoders.h"
#include "support/catch.h"
#include "support/scratch.h"

namespace repdiff::test {
namespace {

Variable field_of(const std::string& bytes) { return read_bytes(bytes).variables.at(0); }

std::vector<std::string> names_of(const std::string& bytes) {
  std::vector<std::string> names;
  for (const Variable& variable : read_bytes(bytes).variables) names.push_back(variable.name);
  return names;
}

bool equal(const Property& a, const Property& b) {
  return a.name == b.name && a.text == b.text &&
         std::ranges::equal(a.numbers, b.numbers, [&](double x, double y) {
           return x == y || std::abs(x - y) < std::max(a.resolution, b.resolution);
         });
}

// The names of the properties that are not on both sides.
std::set<std::string> differences(const Properties& a, const Properties& b) {
  std::set<std::string> names;
  for (const auto& [these, those] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    for (const Property& one : *these) {
      const auto matches = [&](const Property& other) { return equal(one, other); };
      if (std::ranges::none_of(*those, matches)) names.insert(one.name);
    }
  }
  return names;
}

std::set<std::string> key_differences(const std::string& a, const std::string& b) {
  return differences(field_of(a).identity_keys(), field_of(b).identity_keys());
}

std::set<std::string> grid_differences(const std::string& a, const std::string& b) {
  return differences(*field_of(a).required_attributes, *field_of(b).required_attributes);
}

using Names = std::set<std::string>;

// With `before` between the parameter and the generating process, and `after` at the end.
Message2 product(int number, const std::string& before, const std::string& after) {
  Message2 message;
  message.product.set(8, 2, number).append(after).bytes.insert(11, before);
  return message;
}

std::string period(int statistic, int hours) {
  return octets(2020, 2) + octets(0x0102, 2) + octets(hours, 1) + octets(0, 2) + octets(1, 1) +
         octets(0, 4) + octets(statistic, 1) + octets(0x0201, 2) + octets(hours, 4) + octets(0, 5);
}

std::string interval(int value) {
  return octets(0x0b09, 2) + octets(value, 4) + std::string(5, '\xff');
}

TEST_CASE("names say as much as it takes to tell fields apart") {
  const auto member = [](int number, int step) {
    Message2 message = product(1, "", octets(255, 1) + octets(number, 1) + octets(9, 1));
    message.product.set(19, 4, step);
    return message.bytes();
  };
  Message2 unknown;
  unknown.product.set(11, 1, 250).set(23, 1, 1).set(25, 4, 0);
  CHECK(names_of(Message1().bytes()) == std::vector<std::string>{"t/isobaricInhPa/500"});
  CHECK(names_of(member(1, 6) + unknown.bytes() + member(2, 6) + unknown.bytes()) ==
        std::vector<std::string>{"t/isobaricInhPa/500/member=1", "param0.0.250/surface#1",
                                 "t/isobaricInhPa/500/member=2", "param0.0.250/surface#2"});
  CHECK(names_of(member(1, 6) + member(1, 12) + member(2, 6)).back() ==
        "t/isobaricInhPa/500/step=6h/member=2");
}

TEST_CASE("different fields have different keys, identity keys and names") {
  std::string bytes;
  for (const int n : {1, 2}) {
    const auto changed = [&](Section Message2::*section, std::size_t octet, std::size_t size,
                             int value) {
      Message2 message;
      (message.*section).set(octet, size, value);
      return message.bytes();
    };
    bytes += changed(&Message2::product, 11, 1, 240 + n);
    bytes += changed(&Message2::product, 25, 4, 50 + 50 * n);
    bytes += changed(&Message2::product, 19, 4, n);
    bytes += changed(&Message2::product, 12, 1, 5 + n);
    bytes += changed(&Message2::identification, 18, 1, n);
    bytes += changed(&Message2::identification, 6, 2, n);
    const std::string threshold = octets(1, 3) + std::string(5, '\xff') + octets(n, 5);
    for (const Message2& message : {
             product(1, "", octets(3, 1) + octets(n, 1) + octets(9, 1)),
             product(1, "", octets(2, 1) + octets(n, 1) + octets(9, 1)),
             product(2, "", octets(n, 1) + octets(9, 1)),
             product(5, "", threshold),
             product(6, "", octets(n, 1)),
             product(8, "", period(n, 6)),
             product(8, "", period(0, n)),
             product(40, octets(n, 2), ""),
             product(48, octets(1, 2) + interval(1) + interval(n), ""),
             product(48, octets(1, 2) + interval(1 + n) + interval(1), ""),
             product(55, octets(n, 6), ""),
         }) {
      bytes += message.bytes();
    }
  }
  const Dataset dataset = read_bytes(bytes);
  std::set<std::string> keys;
  for (const Variable& variable : dataset.variables) {
    CAPTURE(variable.name);
    CHECK(variable.name.find('#') == std::string::npos);
    CHECK(keys.insert(variable.key).second);
    const auto alike = [&, identity_keys = variable.identity_keys()](const Variable& other) {
      return differences(identity_keys, other.identity_keys()).empty();
    };
    CHECK(std::ranges::count_if(dataset.variables, alike) == 1);
  }
}

TEST_CASE("no octet of an unknown product template is ignored") {
  const Message2 unknown = product(60000, "", "");
  for (std::size_t at = 7; at < unknown.product.bytes.size(); ++at) {
    Message2 other = unknown;
    other.product.bytes[at] ^= 1;
    CHECK(field_of(other.bytes()).key != field_of(unknown.bytes()).key);
    CHECK_FALSE(key_differences(other.bytes(), unknown.bytes()).empty());
  }
}

TEST_CASE("local keys that say what a field is belong to its key") {
  constexpr int kMean = 17;
  constexpr int kSpread = 18;
  const auto labelled = [](int type, int member) {
    return Message1().label(type, member, 51).bytes();
  };
  CHECK(key_differences(labelled(11, 1), labelled(11, 2)) == Names{"member"});
  CHECK(key_differences(labelled(kMean, 0), labelled(kSpread, 0)) == Names{"MARS type"});
  const auto spectrum = [](int direction, int frequency) {
    Message1 message;
    message.label(9, 0, 0, 13).product.set(52, 1, direction).set(53, 1, frequency);
    return message.bytes();
  };
  CHECK(names_of(spectrum(1, 1) + spectrum(1, 2) + spectrum(2, 1)).back() ==
        "t/isobaricInhPa/500/direction=2/frequency=1");
}

TEST_CASE("spelling and provenance are no part of the key") {
  Message2 plain;
  plain.product.set(19, 4, 2);
  Message2 other;
  other.product.set(18, 1, 0).set(19, 4, 120).set(24, 1, -2).set(25, 4, 500).set(14, 1, 77);
  other.identification.set(10, 1, 30);
  other.local = Section().set(5, 1, 2).append("made today");
  const Dataset a = read_bytes(plain.bytes());
  const Dataset b = read_bytes(other.bytes());
  CHECK(a.variables[0].key == b.variables[0].key);
  const auto process = [](const Dataset& dataset) {
    return *std::ranges::find(dataset.attributes, "generating process", &TextAttribute::name);
  };
  CHECK((process(b).is_provenance && process(b).text == "77" && process(a).text != "77"));
  CHECK(differences(*a.variables[0].required_attributes, *b.variables[0].required_attributes) ==
        Names{"localSection"});
}

TEST_CASE("identity keys name what differs") {
  Message2 later;
  later.identification.set(16, 1, 3);
  CHECK(key_differences(Message1().bytes(), Message2().bytes()).empty());
  CHECK(key_differences(Message1().bytes(), later.bytes()) == Names{"date"});
  CHECK(field_of(Message1().bytes()).identity_keys().at(0).text == "t (paramId 130)");
}

TEST_CASE("a field that ecCodes converts to the other edition keeps its identity and grid") {
  const std::string surface = eccodes_sample("regular_ll_sfc_grib1");
  for (const std::string& old : {
           eccodes_set(surface, {"paramId=167"}),
           eccodes_set(surface, {"paramId=151", "step=12"}),
           eccodes_set(surface, {"paramId=228", "stepType=accum", "stepRange=0-6"}),
           eccodes_set(surface, {"marsType=11", "marsStream=1035", "numberOfForecastsInEnsemble=51",
                                 "perturbationNumber=7"}),
           eccodes_sample("reduced_gg_ml_grib1"),
           eccodes_sample("regular_gg_pl_grib1"),
           eccodes_set(eccodes_sample("rotated_ll_pl_grib1"), {"paramId=130"}),
           eccodes_set(eccodes_sample("polar_stereographic_pl_grib1"), {"paramId=130"}),
           eccodes_sample("sh_pl_grib1"),
       }) {
    CAPTURE(eccodes_text(old, "gridType"), eccodes_text(old, "shortName"));
    const std::string converted = eccodes_set(old, {"edition=2"});
    CHECK(key_differences(old, converted).empty());
    CHECK(grid_differences(old, converted).empty());
    CHECK(field_of(old).shape == field_of(converted).shape);
  }
}

// What the tables, or else ecCodes, say of a message's parameter.
std::string parameter_text(const std::string& bytes, bool reads_tables) {
  const Scratch scratch;
  const InputFile file(scratch.write("test.grib", bytes));
  std::string text;
  grib::for_each_field(file, [&](const grib::Field& field) {
    const grib::Identity identity = grib::identify(grib::HeaderReader(file).read(field));
    const grib::Parameter parameter(file, field, identity, reads_tables);
    text = parameter.short_name() + ";" + parameter.find("units");
    for (const Property& key : parameter.common_keys()) text += ";" + key.text;
  });
  return text;
}

TEST_CASE("asking ecCodes about a parameter gives what reading its tables does") {
  Message1 message;
  message.product.set(10, 1, 1).set(11, 2, 0).set(19, 1, 6);
  const auto text = [&](int number, bool reads_tables) {
    message.product.set(9, 1, number);
    return parameter_text(message.bytes(), reads_tables);
  };
  CHECK_THAT(text(167, false), mentions("2t (paramId 167);heightAboveGround;2;"));
  CHECK_THAT(text(228, false), mentions("0h-6h;accum"));
  if (!grib::concepts_are_readable()) return;
  for (int number = 1; number < 255; ++number) CHECK(text(number, false) == text(number, true));
  for (const int centre : {7, 98}) {
    for (int number = 0; number < 256; ++number) {
      Message2 newer;
      newer.identification.set(6, 2, centre);
      newer.product.set(10, 1, number / 32).set(11, 1, number % 32);
      CHECK(parameter_text(newer.bytes(), false) == parameter_text(newer.bytes(), true));
    }
  }
}

TEST_CASE("grids are compared to the resolution of the coarser edition") {
  Message1 shifted_one;
  shifted_one.grid.set(14, 3, 1);
  Message2 shifted_two;
  shifted_two.grid.set(51, 4, 1);
  CHECK(grid_differences(Message1().bytes(), shifted_two.bytes()).empty());
  CHECK(grid_differences(Message1().bytes(), shifted_one.bytes()) ==
        Names{"longitude of the first point"});
  CHECK(grid_differences(Message2().bytes(), shifted_one.bytes()) ==
        Names{"longitude of the first point"});
  CHECK(grid_differences(Message2().bytes(), shifted_two.bytes()) ==
        Names{"longitude of the first point"});

  Message2 without_increments;
  without_increments.grid.set(55, 1, 0).set(64, 4, 0xffffffff).set(68, 4, 0xffffffff);
  CHECK(grid_differences(Message2().bytes(), without_increments.bytes()).empty());
}

TEST_CASE("every octet that shapes a grid is part of its required attributes") {
  struct Case {
    int number;
    std::size_t size;
    std::size_t first_octet;
  };
  for (const Case& kind : {Case{0, 72, 47}, Case{1, 84, 47}, Case{40, 72, 47}, Case{10, 72, 39},
                           Case{20, 65, 39}, Case{30, 81, 39}, Case{60000, 90, 15}}) {
    Message2 base;
    base.grid.set(13, 2, kind.number).bytes.resize(kind.size);
    for (std::size_t octet = kind.first_octet; octet <= kind.size; ++octet) {
      CAPTURE(kind.number, octet);
      Message2 other = base;
      other.grid.bytes[octet - 1] ^= 8;
      CHECK_FALSE(grid_differences(base.bytes(), other.bytes()).empty());
    }
  }
  Message2 hybrid;
  hybrid.product.set(6, 2, 2).append(octets(0x3f800000, 8));
  CHECK(grid_differences(Message2().bytes(), hybrid.bytes()) == Names{"vertical coordinates"});
  CHECK(field_of(Message2().bytes()).key == field_of(hybrid.bytes()).key);
  Message2 other_earth;
  other_earth.grid.set(15, 1, 0);
  CHECK(grid_differences(Message2().bytes(), other_earth.bytes()) ==
        Names{"earth's equatorial radius", "earth's polar radius"});
}

TEST_CASE("the shape follows the stored order") {
  Message2 by_columns;
  by_columns.grid.set(72, 1, 0x20);
  CHECK(field_of(Message2().bytes()).shape == Shape{3, 4});
  CHECK(field_of(by_columns.bytes()).shape == Shape{4, 3});
  CHECK(field_of(eccodes_sample("reduced_gg_pl_32_grib2")).shape == Shape{6114});
}

TEST_CASE("code-table fields are categories, but their probabilities are not") {
  Message2 type_of_precipitation;
  type_of_precipitation.product.set(10, 2, 0x0113);
  Message2 ncep_outlook;
  ncep_outlook.identification.set(6, 2, 7);
  ncep_outlook.product.set(10, 2, 0x13c2);
  Message1 soil_type;
  soil_type.product.set(9, 1, 43);
  for (const std::string& bytes :
       {type_of_precipitation.bytes(), ncep_outlook.bytes(), soil_type.bytes()}) {
    CHECK(field_of(bytes).role == Role::category);
  }
  type_of_precipitation.product.set(8, 2, 5).append(std::string(13, '\0'));
  CHECK(field_of(type_of_precipitation.bytes()).role == Role::data);
  CHECK(field_of(Message2().bytes()).role == Role::data);
}

}  // namespace
}  // namespace repdiff::test
