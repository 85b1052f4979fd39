#include "netcdf/reference.h"

#include <netcdf.h>

#include <array>
#include <stdexcept>

#include "formats/netcdf/netcdf.h"
#include "kernel/decode.h"
#include "support/read.h"

namespace repdiff::test {
namespace {

using Name = std::array<char, NC_MAX_NAME + 1>;

bool is_number(nc_type type) { return type != NC_CHAR && type < NC_STRING; }

bool has_stored_bits(const Variable& variable, const std::vector<std::uint64_t>& host_order) {
  if (!variable.error.empty()) throw Error(variable.error);
  const std::uint64_t count = element_count(variable.shape);
  const auto cursor = variable.open();
  if (count > 0) cursor->load(Box::whole(variable.shape));
  const void* block = nullptr;
  for (std::uint64_t i = 0; i < count; ++i) {
    if (i % 1000 == 0) block = cursor->next(std::min<std::uint64_t>(1000, count - i));
    if (stored_bits(variable.encoding, block, i % 1000) !=
        stored_bits({.type = variable.encoding.type}, host_order.data(), i))
      return false;
  }
  return true;
}

void compare_attributes(const Dataset& dataset, int group, int id, const std::string& owner) {
  for (const Variable& variable : dataset.variables) {
    if (!variable.is_attribute || variable.owner != owner || variable.dtype == DType::text)
      continue;
    const std::string name = variable.name.substr(owner.size() + 1);
    std::size_t count = 0;
    nc_ok(nc_inq_attlen(group, id, name.c_str(), &count));
    std::vector<std::uint64_t> values(count + 1);
    nc_ok(nc_get_att(group, id, name.c_str(), values.data()));
    if (count != element_count(variable.shape) || !has_stored_bits(variable, values))
      throw Error(variable.name);
  }
}

void compare_variable(const Dataset& dataset, int group, int id, const std::string& prefix) {
  Name name{};
  nc_type type = NC_NAT;
  int rank = 0;
  std::array<int, NC_MAX_VAR_DIMS> dimension_ids{};
  nc_ok(nc_inq_var(group, id, name.data(), &type, &rank, dimension_ids.data(), nullptr));
  if (!is_number(type)) return;
  const Variable& variable = variable_named(dataset, prefix + name.data());
  Shape shape;
  std::vector<std::string> dimensions;
  for (int axis = 0; axis < rank; ++axis) {
    std::size_t length = 0;
    nc_ok(nc_inq_dim(group, dimension_ids.at(axis), name.data(), &length));
    shape.push_back(length);
    dimensions.emplace_back(name.data());
  }
  if (shape != variable.shape || dimensions != variable.dimensions)
    throw Error("the dimensions of " + variable.name);
  std::vector<std::uint64_t> values(element_count(shape) + 1);
  nc_ok(nc_get_var(group, id, values.data()));
  if (!has_stored_bits(variable, values)) throw Error("the values of " + variable.name);
  if (element_count(shape) > 0 && !random_boxes_agree(variable, read_values(variable), 4))
    throw Error("boxes of " + variable.name);
  compare_attributes(dataset, group, id, variable.name);
}

void compare_group(const Dataset& dataset, int group, const std::string& path) {
  const std::string prefix = path.empty() ? "" : path + "/";
  compare_attributes(dataset, group, NC_GLOBAL, path);
  int count = 0;
  nc_ok(nc_inq_nvars(group, &count));
  for (int id = 0; id < count; ++id) compare_variable(dataset, group, id, prefix);
  nc_ok(nc_inq_grps(group, &count, nullptr));
  std::vector<int> children(static_cast<std::size_t>(count));
  nc_ok(nc_inq_grps(group, nullptr, children.data()));
  for (const int child : children) {
    Name name{};
    nc_ok(nc_inq_grpname(child, name.data()));
    compare_group(dataset, child, prefix + name.data());
  }
}

}  // namespace

void nc_ok(int status) {
  if (status != NC_NOERR) throw std::runtime_error(nc_strerror(status));
}

Dataset read_file(const std::string& path) {
  return read_netcdf(std::make_shared<InputFile>(path));
}

std::string disagreement_with_library(const std::string& path) {
  const Dataset dataset = read_file(path);
  int file = 0;
  nc_ok(nc_open(path.c_str(), NC_NOWRITE, &file));
  std::string disagreement;
  try {
    compare_group(dataset, file, "");
  } catch (const std::runtime_error& error) {
    disagreement = error.what();
  }
  nc_ok(nc_close(file));
  return disagreement;
}

}  // namespace repdiff::test
