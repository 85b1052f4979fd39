#include "formats/netcdf/library.h"

#include <fmt/format.h>
#include <netcdf.h>

#include <array>

#include "formats/hdf5/watchdog.h"
#include "formats/io/memory_variable.h"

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

DType dtype_of(nc_type type) {
  switch (type) {
    case NC_BYTE:
      return DType::i8;
    case NC_SHORT:
      return DType::i16;
    case NC_INT:
      return DType::i32;
    case NC_INT64:
      return DType::i64;
    case NC_CHAR:
    case NC_UBYTE:
      return DType::u8;
    case NC_USHORT:
      return DType::u16;
    case NC_UINT:
      return DType::u32;
    case NC_UINT64:
      return DType::u64;
    case NC_FLOAT:
      return DType::f32;
    case NC_DOUBLE:
      return DType::f64;
    default:
      throw Error(fmt::format("type {} does not belong in a classic file", type));
  }
}

hdf5::Attribute read_attribute(int group_id, int variable_id, int index) {
  Name name{};
  nc_type type = NC_NAT;
  std::size_t count = 0;
  check(nc_inq_attname(group_id, variable_id, index, name.data()));
  check(nc_inq_att(group_id, variable_id, name.data(), &type, &count));
  std::vector<std::byte> bytes(count * size_of(dtype_of(type)));
  if (count > 0) check(nc_get_att(group_id, variable_id, name.data(), bytes.data()));
  if (type == NC_CHAR) {
    // As in NetCDF-4, where text attributes are NUL-terminated strings.
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), count);
    return {name.data(), std::string(text.substr(0, text.find('\0')))};
  }
  return {
      name.data(),
      std::nullopt,
      {numbers_in_memory("", dtype_of(type), hdf5::attribute_shape({count}), std::move(bytes))}};
}

std::vector<hdf5::Attribute> read_attributes(int group_id, int variable_id) {
  int count = 0;
  check(nc_inq_varnatts(group_id, variable_id, &count));
  std::vector<hdf5::Attribute> all;
  all.reserve(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index)
    all.push_back(read_attribute(group_id, variable_id, index));
  return all;
}

}  // namespace

Library::Library(const InputFile& file) : file_(file) {
  // The path is absolute, so it is never taken for a URL. But a backslash would become a slash.
  if (file.path().find('\\') != std::string::npos) {
    throw Error("the NetCDF library cannot open a path with a backslash in it");
  }
  check(nc_open(file.path().c_str(), NC_NOWRITE, &id_));
}

Library::~Library() { nc_close(id_); }

std::vector<Declaration> Library::variables() {
  std::vector<Declaration> all;
  add_variables(id_, "", all);
  return all;
}

void Library::add_variables(int group_id, const std::string& path, std::vector<Declaration>& all) {
  Name name{};
  for (const int id : identifiers(nc_inq_varids, group_id)) {
    // The list of a NetCDF-4 variable's dimensions is variable-length data.
    const hdf5::Watchdog watchdog(file_, hdf5::Watchdog::seconds_for(file_, 0));
    Declaration variable{path, "", group_id, id, NC_NAT, {}, {}};
    std::array<int, NC_MAX_VAR_DIMS> dimension_ids{};
    int rank = 0;
    check(nc_inq_var(group_id, id, name.data(), &variable.type, &rank, dimension_ids.data(),
                     nullptr));
    variable.name = name.data();
    for (const int dimension_id : std::span(dimension_ids).first(static_cast<std::size_t>(rank))) {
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

const Library::Dimension& Library::dimension(int group_id, int id) {
  if (const auto known = dimensions_.find(id); known != dimensions_.end()) return known->second;
  Name name{};
  std::size_t length = 0;
  check(nc_inq_dim(group_id, id, name.data(), &length));
  return dimensions_[id] = {name.data(), length};
}

std::vector<hdf5::Attribute> Library::global_attributes() const {
  return read_attributes(id_, NC_GLOBAL);
}

std::vector<hdf5::Attribute> Library::attributes(const Declaration& variable) {
  return read_attributes(variable.group_id, variable.id);
}

bool Library::holds_characters(const Declaration& variable) { return variable.type == NC_CHAR; }

DType Library::stored_type(const Declaration& variable) { return dtype_of(variable.type); }

}  // namespace repdiff::netcdf
