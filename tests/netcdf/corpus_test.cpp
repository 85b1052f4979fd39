// HDF5 and NetCDF files that other software wrote, where REPDIFF_EXTRA_DATA provides them.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "formats/hdf5/library.h"
#include "netcdf/reference.h"
#include "support/catch.h"
#include "support/read.h"
#include "support/scratch.h"

namespace repdiff::test {
namespace {

std::vector<double> hdf5_values(const std::string& path, const Variable& variable) {
  const hdf5::Id file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), "open");
  const hdf5::Id dataset(H5Dopen2(file, variable.name.c_str(), H5P_DEFAULT), "open");
  std::vector<double> values(element_count(variable.shape));
  // The library may lack a filter, or a conversion, that the reader has.
  if (H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) < 0)
    return {};
  return values;
}

// `expected` is [count, valid, min, max, norm].
void check_statistics(std::vector<double> values, const nlohmann::json& expected) {
  CHECK(values.size() == expected[0].get<std::size_t>());
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  REQUIRE(values.size() == expected[1].get<std::size_t>());
  if (values.empty()) return;
  CHECK(*std::min_element(values.begin(), values.end()) == expected[2].get<double>());
  CHECK(*std::max_element(values.begin(), values.end()) == expected[3].get<double>());
}

TEST_CASE("the corpus reads as it does in other software", "[.corpus]") {
  const std::filesystem::path folder = extra_data();
  const auto all = nlohmann::json::parse(file_bytes(folder / "corpus/EXPECTED.json"));
  for (const auto& file : all.items()) {
    const bool is_netcdf = file.key().starts_with("netcdf/");
    if (!is_netcdf && !file.key().starts_with("hdf5/")) continue;
    const std::string path = folder / "corpus" / file.key();
    CAPTURE(path);
    const Dataset dataset = read_file(path);
    CHECK(dataset.format == (is_netcdf ? "NetCDF" : "HDF5"));
    if (is_netcdf) CHECK_THAT(disagreement_with_library(path), Catch::Matchers::Equals(""));
    const bool may_refuse = file.value()["may_refuse"];
    for (const Variable& variable : dataset.variables)
      CHECK((may_refuse || variable.error.empty()));

    for (const auto& expected : file.value()["variables"].items()) {
      CAPTURE(expected.key());
      const Variable& variable = variable_named(dataset, expected.key());
      if (!variable.error.empty()) continue;
      const std::vector<double> values = read_values(variable);
      check_statistics(values, expected.value());
      const std::vector<double> reference =
          is_netcdf ? std::vector<double>() : hdf5_values(path, variable);
      CHECK((reference.empty() || same_values(values, reference)));
    }
  }
}

}  // namespace
}  // namespace repdiff::test
