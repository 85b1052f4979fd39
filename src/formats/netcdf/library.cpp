#include "formats/netcdf/library.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <netcdf.h>

#include <array>
#include <cstdint>
#include <map>

#include "formats/hdf5/watchdog.h"
#include "formats/io/serial_section.h"
#include "model/error.h"

namespace repdiff::netcdf {
namespace {

using Name = std::array<char, NC_MAX_NAME + 1>;

void check(int status) {
  if (status != NC_NOERR)
    throw Error(fmt::format("cannot read as NetCDF: {}", nc_strerror(status)));
}

// For calls of the form get(id, &count, identifiers).
std::vector<int> identifiers(int (*get)(int, int*, int*), int group_id) {
  int count = 0;
  check(get(group_id, &count, nullptr));
  std::vector<int> all(static_cast<std::size_t>(count));
  if (count > 0) check(get(group_id, nullptr, all.data()));
  return all;
}

// HDF5 prints each failed look-up, and NetCDF-C turns that off for one thread only. Its HDF5 need
// not be the one that the program was linked with.
void silence_hdf5() {
  using SetPrinter = int (*)(std::int64_t stack, void* printer, void* data);
  if (void* set_printer = ::dlsym(RTLD_DEFAULT, "H5Eset_auto2"))
    reinterpret_cast<SetPrinter>(set_printer)(0, nullptr, nullptr);
}

class Library {
 public:
  explicit Library(const InputFile& file) : file_(file) {
    // The path is absolute, so it is never taken for a URL. But a backslash would become a slash.
    if (file.path().find('\\') != std::string::npos) {
      throw Error("the NetCDF library cannot open a path with a backslash in it");
    }
    silence_hdf5();
    check(nc_open(file.path().c_str(), NC_NOWRITE, &id_));
  }
  ~Library() { nc_close(id_); }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;

  std::vector<Declaration> variables() {
    std::vector<Declaration> all;
    add_variables(id_, "", all);
    return all;
  }

 private:
  struct Dimension {
    std::string name;
    std::uint64_t length;
  };

  void add_variables(int group_id, const std::string& path, std::vector<Declaration>& all) {
    Name name{};
    for (const int id : identifiers(nc_inq_varids, group_id)) {
      // The list of a variable's dimensions is variable-length data.
      const hdf5::Watchdog watchdog(file_, hdf5::Watchdog::seconds_for(file_, 0));
      std::array<int, NC_MAX_VAR_DIMS> axes{};
      int rank = 0;
      check(nc_inq_var(group_id, id, name.data(), nullptr, &rank, axes.data(), nullptr));
      Declaration variable{path, name.data(), {}, {}};
      for (const int dimension_id : std::span(axes).first(static_cast<std::size_t>(rank))) {
        const Dimension& found = dimension(group_id, dimension_id);
        variable.shape.push_back(found.length);
        variable.dimensions.push_back(found.name);
      }
      all.push_back(std::move(variable));
    }
    for (const int child : identifiers(nc_inq_grps, group_id)) {
      check(nc_inq_grpname(child, name.data()));
      add_variables(child, hdf5::child_path(path, name.data()), all);
    }
  }

  const Dimension& dimension(int group_id, int id) {
    if (const auto known = dimensions_.find(id); known != dimensions_.end()) return known->second;
    Name name{};
    std::size_t length = 0;
    check(nc_inq_dim(group_id, id, name.data(), &length));
    return dimensions_[id] = {name.data(), length};
  }

  SerialSection section_;
  const InputFile& file_;
  int id_ = -1;
  // The length of an unlimited dimension takes a visit to every variable.
  std::map<int, Dimension> dimensions_;
};

}  // namespace

std::vector<Declaration> ask_library(const InputFile& file) { return Library(file).variables(); }

}  // namespace repdiff::netcdf
