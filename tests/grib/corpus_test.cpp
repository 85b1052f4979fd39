// Files that other software wrote, where REPDIFF_EXTRA_DATA provides them.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "formats/grib/framing.h"
#include "formats/grib/grib.h"
#include "formats/grib/library.h"
#include "formats/grib/lister.h"
#include "grib/encoders.h"
#include "support/catch.h"
#include "support/read.h"
#include "support/scratch.h"

namespace repdiff::test {
namespace {

// Each field takes ecCodes and these unoptimised loops some 100 ns a point.
constexpr std::uint64_t kMaxPointsAFile = 1'100'000;

void check_extremes(const std::vector<double>& values, const nlohmann::json& expected) {
  std::uint64_t valid = 0;
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    ++valid;
    least = value < least ? value : least;
    greatest = value > greatest ? value : greatest;
  }
  CHECK(valid == expected[1].get<std::uint64_t>());
  if (valid == 0) return;
  CHECK(least == expected[2].get<double>());
  CHECK(greatest == expected[3].get<double>());
}

void check_against_eccodes(const InputFile& file, const grib::Field& field,
                           const Variable& variable, const std::vector<double>& values) {
  CHECK(same_values(values, eccodes_values(grib::single_field_message(file, field))));
  // Recent ecCodes has a general and a specific name for these; we prefer the specific one.
  if (variable.key.find("constituent=") != std::string::npos) return;
  std::string name = grib::ask_library(file, field, "shortName");
  name = name == "unknown" || name == "~" ? "param" : name + "/";
  CHECK_THAT(variable.name, mentions(name));
}

void check_file(const std::string& path, const nlohmann::json& expected) {
  const auto file = std::make_shared<InputFile>(path);
  REQUIRE(is_grib(*file));
  if (expected.value("must_refuse", false)) {
    CHECK_THROWS_AS(grib::list_fields(file), Error);
    return;
  }
  const Dataset dataset = grib::list_fields(file);
  std::vector<grib::Field> fields;
  grib::for_each_field(*file, [&](const grib::Field& field) { fields.push_back(field); });
  REQUIRE(dataset.variables.size() == expected["variables"].size());
  std::set<std::string> names;
  std::uint64_t points = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Variable& variable = dataset.variables[i];
    CAPTURE(variable.name);
    CHECK(variable.error.empty());
    CHECK(names.insert(variable.name).second);
    CHECK(element_count(variable.shape) == expected["variables"][i][0].get<std::uint64_t>());
    points += element_count(variable.shape);
    if (points > kMaxPointsAFile) continue;
    const std::vector<double> values = read_values(variable);
    check_extremes(values, expected["variables"][i]);
    if (!expected.value("may_refuse", false))
      check_against_eccodes(*file, fields[i], variable, values);
  }
}

TEST_CASE("public files have the expected values and ecCodes' short names", "[.corpus]") {
  const std::filesystem::path folder = extra_data();
  const auto all = nlohmann::json::parse(file_bytes(folder / "corpus/EXPECTED.json"));
  int files = 0;
  for (const auto& entry : all.items()) {
    if (!entry.key().starts_with("grib/")) continue;
    CAPTURE(entry.key());
    check_file(folder / "corpus" / entry.key(), entry.value());
    ++files;
  }
  CHECK(files > 0);
}

}  // namespace
}  // namespace repdiff::test
