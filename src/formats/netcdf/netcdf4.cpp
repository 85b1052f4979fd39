#include "formats/netcdf/netcdf4.h"

#include <algorithm>
#include <unordered_map>

#include "formats/hdf5/metadata.h"
#include "formats/io/module.h"
#include "formats/netcdf/conventions.h"
#include "formats/netcdf/declarations.h"
#include "formats/netcdf/library.h"
#include "formats/netcdf/padding.h"

namespace repdiff::netcdf {
namespace {

using hdf5::Object;

bool has_netcdf_marker(const Object& object) {
  const auto is_marker = [](const hdf5::Attribute& attribute) {
    return hdf5::is_bookkeeping(attribute.name) && attribute.name.starts_with('_');
  };
  return is_bare_dimension(object) || std::ranges::any_of(object.attributes, is_marker);
}

std::vector<Declaration> declarations_of(const InputFile& file, const hdf5::Tree& tree) {
  if (auto recorded = recorded_declarations(tree.objects)) return std::move(*recorded);
  // NetCDF-C would follow every path, without end.
  if (tree.has_link_loop)
    throw Error("its groups are linked in a loop, which NetCDF does not allow");
  static const auto ask = module_entry<decltype(ask_library)>("netcdf");
  try {
    return ask(file);
  } catch (const Error& error) {
    // NetCDF-C only says "HDF error" of an object that it cannot open.
    for (const Object& object : tree.objects) {
      if (!object.variables.empty() && !object.variables[0].error.empty())
        throw Error(error.what() + ("; " + object.path) + ": " + object.variables[0].error);
    }
    throw;
  }
}

void rename(Object& object, const std::string& path) {
  for (Variable& variable : object.variables) {
    variable.name.replace(0, object.path.size(), path);
    if (!variable.owner.empty()) variable.owner = path;
  }
  object.path = path;
}

// A compound's member may have axes beyond those of the declaration.
void apply_dimensions(const Declaration& declared, Object& object, Variable& variable) {
  // NetCDF-C makes up dimensions for a dataset that has none, and for one long string.
  const auto is_made_up = [](const std::string& name) { return name.starts_with("phony_dim_"); };
  if (std::any_of(declared.dimensions.begin(), declared.dimensions.end(), is_made_up)) return;
  if (declared.shape.size() > variable.shape.size())
    throw Error("it has fewer axes than dimensions");
  variable.dimensions = declared.dimensions;
  while (variable.dimensions.size() < variable.shape.size()) {
    variable.dimensions.push_back("axis" + std::to_string(variable.dimensions.size()));
  }

  // Only the records that were written to this variable are stored.
  Shape shape = variable.shape;
  for (std::size_t axis = 0; axis < declared.shape.size(); ++axis) {
    shape[axis] = std::max(shape[axis], declared.shape[axis]);
  }
  if (shape == variable.shape) return;
  const std::uint64_t stored = element_count(variable.shape);
  hdf5::Unwritten& unwritten = object.unwritten;
  unwritten.bytes += static_cast<double>(element_count(shape) - stored) *
                     static_cast<double>(size_of(variable.dtype));
  if (unwritten.amount == hdf5::Unwritten::Amount::none) {
    unwritten.amount = stored == 0 ? hdf5::Unwritten::Amount::all : hdf5::Unwritten::Amount::part;
  }
  pad(variable, shape, fill_bits(object, variable), std::string(object.text_of("_FillValue")));
}

}  // namespace

bool is_netcdf4(const hdf5::Tree& tree) {
  // The oldest files have no marker. They do track creation order, which other writers of scales
  // rarely do.
  return std::ranges::any_of(tree.objects, has_netcdf_marker) ||
         (tree.tracks_order && std::ranges::any_of(tree.objects, hdf5::is_dimension_scale));
}

void read_netcdf4(const InputFile& file, hdf5::Tree& tree) {
  const std::vector<Declaration> declarations = declarations_of(file, tree);

  std::vector<Object>& objects = tree.objects;
  std::set<std::string_view> used;
  for (const Declaration& declared : declarations)
    used.insert(declared.dimensions.begin(), declared.dimensions.end());
  for (const Object& object : objects) {
    if (is_bare_dimension(object) && !used.contains(hdf5::last_component(object.path)) &&
        !object.variables.empty()) {
      objects.front().attributes.push_back(
          hdf5::unused_dimension(object.path, element_count(object.variables[0].shape)));
    }
  }
  std::erase_if(objects, is_bare_dimension);
  std::unordered_map<std::string, Object*> by_path;
  for (Object& object : objects) by_path.emplace(object.path, &object);

  std::vector<Object> absent;
  for (const Declaration& declared : declarations) {
    const std::string path = hdf5::child_path(declared.group, declared.name);
    auto found =
        by_path.find(hdf5::child_path(declared.group, std::string(kNotCoordinate) + declared.name));
    if (found == by_path.end()) found = by_path.find(path);
    if (found == by_path.end()) {
      absent.emplace_back().variables = {hdf5::unreadable(path, "the file holds no data for it")};
      continue;
    }
    Object& object = *found->second;
    rename(object, path);
    for (Variable& variable : object.variables) {
      try {
        if (variable.error.empty()) apply_dimensions(declared, object, variable);
      } catch (const Error& error) {
        variable.error = error.what();
      }
    }
  }
  std::move(absent.begin(), absent.end(), std::back_inserter(objects));
}

}  // namespace repdiff::netcdf
