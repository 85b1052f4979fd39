// A toy atmosphere that writes the sample files: heat and moisture are carried by a wavy jet,
// diffuse, and condense. With PLANTED_BUG, the moisture's halo is off by one column.
// Usage: model STEM, which writes STEM.grib, STEM.nc, STEM.h5 and STEM.f32.
#include <eccodes.h>
#include <hdf5.h>
#include <netcdf.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <numbers>
#include <string>
#include <vector>

namespace {

constexpr int kRows = 30;
constexpr int kColumns = 60;
constexpr int kSteps = 48;
constexpr std::array<long, 2> kLevels = {500, 850};
constexpr float kPi = std::numbers::pi_v<float>;
#ifdef PLANTED_BUG
constexpr int kMoistureHalo = kColumns - 2;
#else
constexpr int kMoistureHalo = kColumns - 1;
#endif

using Field = std::array<std::array<float, kColumns>, kRows>;

struct Variable {
  const char* name;
  const char* units;
  std::array<Field, kLevels.size()> levels;
};

float latitude(int row) { return 87 - 6 * static_cast<float>(row); }
float longitude(int column) { return 6 * static_cast<float>(column); }

template <class Formula>
Field field_of(Formula formula) {
  Field field{};
  for (int j = 0; j < kRows; ++j) {
    for (int i = 0; i < kColumns; ++i) field[j][i] = formula(j, i);
  }
  return field;
}

// Upwind advection and diffusion. `halo` is the column west of the first.
Field transported(const Field& f, const Field& wind, int halo) {
  return field_of([&](int j, int i) {
    const float west = f[j][i > 0 ? i - 1 : halo];
    const float around = west + f[j][(i + 1) % kColumns] + f[std::max(j - 1, 0)][i] +
                         f[std::min(j + 1, kRows - 1)][i];
    return f[j][i] - wind[j][i] / 90 * (f[j][i] - west) + 0.02F * (around - 4 * f[j][i]);
  });
}

float saturation(float kelvin) { return 0.004F * std::exp((kelvin - 273) / 15); }

void simulate(float height, Field& t, Field& q, Field& u) {
  const auto wave = [](int j, int i) {
    return std::cos(latitude(j) * kPi / 180) * (1 + 0.15F * std::sin(3 * longitude(i) * kPi / 180));
  };
  u = field_of([&](int j, int i) { return 2 + height * 30 * wave(j, i) * wave(j, i); });
  t = field_of([&](int j, int i) { return 255 - 25 * height + 40 * wave(j, i); });
  q = field_of([&](int j, int i) { return 0.9F * saturation(t[j][i]); });
  for (int step = 0; step < kSteps; ++step) {
    const Field carried_t = transported(t, u, kColumns - 1);
    const Field carried_q = transported(q, u, kMoistureHalo);
    const Field rain = field_of([&](int j, int i) {
      return std::max(0.0F, carried_q[j][i] - saturation(carried_t[j][i])) / 5;
    });
    t = carried_t;
    q = field_of([&](int j, int i) { return carried_q[j][i] - rain[j][i]; });
  }
}

void check(bool succeeded) {
  if (succeeded) return;
  std::fputs("cannot write the output\n", stderr);
  std::exit(1);
}

void write_grib(const std::string& path, const std::vector<Variable>& variables) {
  const char* mode = "w";
  for (const Variable& variable : variables) {
    for (std::size_t k = 0; k < kLevels.size(); ++k) {
      codes_handle* message = codes_grib_handle_new_from_samples(nullptr, "regular_ll_pl_grib2");
      check(message != nullptr);
      const std::initializer_list<std::pair<const char*, long>> keys = {
          {"Ni", kColumns},
          {"Nj", kRows},
          {"latitudeOfFirstGridPoint", 87'000'000},
          {"latitudeOfLastGridPoint", -87'000'000},
          {"longitudeOfFirstGridPoint", 0},
          {"longitudeOfLastGridPoint", 354'000'000},
          {"iDirectionIncrement", 6'000'000},
          {"jDirectionIncrement", 6'000'000},
          {"level", kLevels[k]},
          {"bitsPerValue", 24}};
      for (const auto& [key, value] : keys) check(codes_set_long(message, key, value) == 0);
      std::size_t length = 1;
      check(codes_set_string(message, "shortName", variable.name, &length) == 0);
      std::vector<double> values;
      for (const auto& row : variable.levels[k])
        values.insert(values.end(), row.begin(), row.end());
      check(codes_set_double_array(message, "values", values.data(), values.size()) == 0);
      check(codes_write_message(message, path.c_str(), mode) == 0);
      codes_handle_delete(message);
      mode = "a";
    }
  }
}

void write_netcdf(const std::string& path, const std::vector<Variable>& variables) {
  int file = 0;
  check(nc_create(path.c_str(), NC_NETCDF4, &file) == NC_NOERR);
  std::array<int, 3> axes{};
  const auto add_axis = [&](int axis, const char* name, int length, auto value_at) {
    int id = 0;
    std::vector<float> values(length);
    for (int i = 0; i < length; ++i) values[i] = value_at(i);
    check(nc_def_dim(file, name, length, &axes.at(axis)) == NC_NOERR &&
          nc_def_var(file, name, NC_FLOAT, 1, &axes.at(axis), &id) == NC_NOERR &&
          nc_put_var_float(file, id, values.data()) == NC_NOERR);
  };
  add_axis(0, "level", kLevels.size(), [](int k) { return static_cast<float>(kLevels.at(k)); });
  add_axis(1, "lat", kRows, latitude);
  add_axis(2, "lon", kColumns, longitude);
  for (const Variable& variable : variables) {
    int id = 0;
    const std::string units = variable.units;
    check(nc_def_var(file, variable.name, NC_FLOAT, 3, axes.data(), &id) == NC_NOERR &&
          nc_def_var_deflate(file, id, 1, 1, 1) == NC_NOERR &&
          nc_put_att_text(file, id, "units", units.size(), units.data()) == NC_NOERR &&
          nc_put_var(file, id, variable.levels.data()) == NC_NOERR);
  }
  check(nc_close(file) == NC_NOERR);
}

void write_hdf5(const std::string& path, const Variable& variable) {
  const std::array<hsize_t, 3> shape = {kLevels.size(), kRows, kColumns};
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t space = H5Screate_simple(3, shape.data(), nullptr);
  const hid_t data =
      H5Dcreate2(file, variable.name, H5T_IEEE_F32BE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  check(H5Dwrite(data, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, variable.levels.data()) >=
            0 &&
        H5Dclose(data) >= 0 && H5Sclose(space) >= 0 && H5Fclose(file) >= 0);
}

}  // namespace

int main(int argc, char** argv) {
  check(argc == 2);
  const std::string stem = argv[1];
  std::vector<Variable> variables = {{"t", "K", {}}, {"q", "kg kg-1", {}}, {"u", "m s-1", {}}};
  for (std::size_t k = 0; k < kLevels.size(); ++k) {
    const float height = 2 - static_cast<float>(kLevels.at(k)) / 500;
    simulate(height, variables[0].levels.at(k), variables[1].levels.at(k),
             variables[2].levels.at(k));
  }
  write_grib(stem + ".grib", variables);
  write_netcdf(stem + ".nc", variables);
  write_hdf5(stem + ".h5", variables[0]);
  std::ofstream raw(stem + ".f32", std::ios::binary);
  check(raw.write(reinterpret_cast<const char*>(variables[0].levels.data()),
                  sizeof variables[0].levels)
            .flush()
            .good());
}
