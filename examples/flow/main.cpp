// Usage: flow FILE... [NAME=VALUE]...
// Runs the model and writes each FILE, as GRIB if it ends in .grib and else as NetCDF.
//   outputs=32   how many states to write after the first
//   seed=N       perturb the initial state, by up to
//   ulps=8       this many times the type's epsilon, relative to each field's largest value
//   gravity=X, viscosity=X, drag=X, forcing=X   multiply that coefficient by 1 + X
#include <eccodes.h>
#include <netcdf.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "flow.h"

namespace {

constexpr int kCells = kSize * kSize;

struct Output {
  const char* name;
  // In GRIB's tables for meteorology.
  long category;
  long number;
  // By time, level, row and column.
  std::vector<double> values{};
};

struct History {
  std::vector<Output> fields = {{"u", 2, 2}, {"v", 2, 3}, {"h", 3, 5}, {"q", 1, 0}, {"rain", 1, 7}};
  std::vector<double> hills;
  std::vector<double> energy;
  std::vector<double> wet_cells;
};

void check(bool succeeded, const char* problem = "cannot write the output") {
  if (succeeded) return;
  std::fprintf(stderr, "flow: %s\n", problem);
  std::exit(1);
}

void append(std::vector<double>& values, const Field& field) {
  for (int j = 1; j <= kSize; ++j) values.insert(values.end(), &field[j][1], &field[j][kSize + 1]);
}

void record(History& history, const Model& model) {
  int wet = 0;
  for (const Layer& layer : model.layers) {
    Field falling{};
    for (int j = 1; j <= kSize; ++j) {
      for (int i = 1; i <= kSize; ++i) wet += (falling[j][i] = rain(layer.q[j][i])) > 0;
    }
    const Field* fields[] = {&layer.u, &layer.v, &layer.h, &layer.q, &falling};
    for (std::size_t n = 0; n < history.fields.size(); ++n)
      append(history.fields[n].values, *fields[n]);
  }
  history.energy.push_back(energy(model));
  history.wet_cells.push_back(wet);
}

void perturb(Model& model, unsigned seed, double ulps) {
  std::mt19937 random(seed);
  for (Layer& layer : model.layers) {
    for (Field* field : {&layer.u, &layer.v, &layer.h, &layer.q}) {
      double largest = 0;
      for (const auto& row : *field) {
        for (const double value : row) largest = std::max(largest, std::fabs(value));
      }
      const double size = ulps * std::numeric_limits<Real>::epsilon() * largest;
      for (auto& row : *field) {
        for (Real& value : row) value += Real(size * (double(random()) / 0x1p31 - 1));
      }
    }
  }
}

void write_netcdf(const std::string& path, const History& history) {
  constexpr nc_type kType = sizeof(Real) == 4 ? NC_FLOAT : NC_DOUBLE;
  int file = 0;
  int axes[4] = {};
  check(nc_create(path.c_str(), NC_CLOBBER, &file) == NC_NOERR &&
        nc_def_dim(file, "time", history.energy.size(), &axes[0]) == NC_NOERR &&
        nc_def_dim(file, "level", kLevels, &axes[1]) == NC_NOERR &&
        nc_def_dim(file, "y", kSize, &axes[2]) == NC_NOERR &&
        nc_def_dim(file, "x", kSize, &axes[3]) == NC_NOERR);
  std::map<int, const double*> data;
  const auto define = [&](const char* name, nc_type type, int first_axis, int rank,
                          const std::vector<double>& values) {
    int id = 0;
    check(nc_def_var(file, name, type, rank, &axes[first_axis], &id) == NC_NOERR);
    data[id] = values.data();
  };
  std::vector<double> times;
  while (times.size() < history.energy.size()) times.push_back(double(times.size()));
  define("time", NC_DOUBLE, 0, 1, times);
  define("hills", kType, 2, 2, history.hills);
  define("energy", kType, 0, 1, history.energy);
  define("wet_cells", NC_INT, 0, 1, history.wet_cells);
  for (const Output& field : history.fields) define(field.name, kType, 0, 4, field.values);
  check(nc_enddef(file) == NC_NOERR);
  for (const auto& [id, values] : data) check(nc_put_var_double(file, id, values) == NC_NOERR);
  check(nc_close(file) == NC_NOERR);
}

void write_grib(const std::string& path, const History& history) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  codes_handle* message = codes_grib_handle_new_from_samples(nullptr, "regular_ll_pl_grib2");
  check(file != nullptr && message != nullptr);
  const auto set = [&](const char* key, long value) {
    check(codes_set_long(message, key, value) == 0);
  };
  constexpr long kDegree = 1'000'000;
  for (const char* key : {"Ni", "Nj"}) set(key, kSize);
  for (const char* key : {"iDirectionIncrement", "jDirectionIncrement"}) set(key, kDegree);
  for (const char* key : {"latitudeOfFirstGridPoint", "longitudeOfFirstGridPoint"}) set(key, 0);
  for (const char* key : {"latitudeOfLastGridPoint", "longitudeOfLastGridPoint"})
    set(key, (kSize - 1) * kDegree);
  set("jScansPositively", 1);
  for (const Output& field : history.fields) {
    set("parameterCategory", field.category);
    set("parameterNumber", field.number);
    for (std::size_t n = 0; n < field.values.size() / kCells; ++n) {
      set("forecastTime", long(n / kLevels));
      set("scaledValueOfFirstFixedSurface", n % kLevels == 0 ? 50'000 : 85'000);
      set("bitsPerValue", 16);
      const void* bytes = nullptr;
      std::size_t size = 0;
      check(codes_set_double_array(message, "values", &field.values[n * kCells], kCells) == 0 &&
            codes_get_message(message, &bytes, &size) == 0 &&
            std::fwrite(bytes, 1, size, file) == size);
    }
  }
  codes_handle_delete(message);
  check(std::fclose(file) == 0);
}

}  // namespace

int main(int argc, char** argv) {
  std::map<std::string, double> options = {{"outputs", 32}, {"seed", 0},      {"ulps", 8},
                                           {"gravity", 0},  {"viscosity", 0}, {"drag", 0},
                                           {"forcing", 0}};
  std::vector<std::string> paths;
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) {
      paths.push_back(word);
    } else {
      check(options.contains(word.substr(0, equals)), "unknown option; see main.cpp");
      options[word.substr(0, equals)] = std::stod(word.substr(equals + 1));
    }
  }
  check(!paths.empty(), "usage: flow FILE... [NAME=VALUE]...");

  static Model model;
  const auto change = [&](Real& x, const char* name) { x = Real(x * (1 + options[name])); };
  change(model.gravity, "gravity");
  change(model.viscosity, "viscosity");
  change(model.drag, "drag");
  change(model.forcing, "forcing");
  initialise(model);
  if (options["seed"] > 0) perturb(model, unsigned(options["seed"]), options["ulps"]);

  History history;
  append(history.hills, model.hills);
  record(history, model);
  for (int output = 0; output < options["outputs"]; ++output) {
    advance(model);
    record(history, model);
  }
  for (const std::string& path : paths)
    (path.ends_with(".grib") ? write_grib : write_netcdf)(path, history);
}
