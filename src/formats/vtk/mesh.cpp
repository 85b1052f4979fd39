#include "formats/vtk/mesh.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "formats/io/memory_variable.h"

namespace repdiff::vtk {
namespace {

std::string association_name(Association of) {
  return std::array{"point", "cell", "field"}.at(static_cast<std::size_t>(of));
}

std::vector<double> numbers_in(std::string_view text, std::size_t count, std::string_view what) {
  std::vector<double> numbers;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) numbers.push_back(number_of(word));
  if (numbers.size() != count) throw Error(fmt::format("its {} is not {} numbers", what, count));
  return numbers;
}

template <class T>
Variable list_in_memory(std::string name, DType type, const std::vector<T>& numbers, Role role) {
  const auto bytes = std::as_bytes(std::span(numbers));
  Variable variable =
      numbers_in_memory(std::move(name), type, {numbers.size()}, {bytes.begin(), bytes.end()});
  variable.role = role;
  return variable;
}

Variable variable_of(const File& file, std::string name, Values values, const Shape& shape) {
  if (values.element.dtype == DType::text)
    return texts_in_memory(std::move(name), shape, std::move(values.texts));
  Variable variable =
      variable_for(std::move(name), {values.element, shape, values.offset}, values.bytes);
  variable.decode_cost = values.decode_cost;
  if (values.open_text)
    variable.open_text = [open = values.open_text, shape] { return open(shape); };
  if (!values.key.empty() && values.count > 0) {
    set_storage(variable, "VTK, " + values.key, file, values.stored.start, values.stored.size());
  }
  // Some writers compress a whole array as one block, which each thread should not decode again.
  if (values.block_size > 1 << 20 && values.count > 0) {
    const std::uint64_t row = values.count / shape.front() * values.element.size;
    variable.chunk_shape = shape;
    variable.chunk_shape.front() = std::min(shape.front(), (values.block_size + row - 1) / row);
  }
  return variable;
}

template <class Named>
void number_repeats(std::vector<Named>& all) {
  std::map<std::string, int> seen;
  for (Named& each : all) {
    for (int count = 0; (count = ++seen[each.name]) > 1;) each.name += fmt::format("#{}", count);
  }
}

}  // namespace

bool is_cached_range(std::string_view key) {
  return key == "L2_NORM_RANGE" || key == "L2_NORM_FINITE_RANGE" || key == "COMPONENT_RANGE";
}

Variable coordinates_in_memory(std::string name, const std::vector<double>& numbers) {
  return list_in_memory(std::move(name), DType::f64, numbers, Role::coordinate);
}

void Mesh::set_count(Association of, std::uint64_t count) {
  axes_.try_emplace(of, Axes{{count}, {association_name(of)}});
  if (this->count(of) != count)
    throw Error(fmt::format("it gives two numbers of {}s", association_name(of)));
}

void Mesh::set_extent(std::string_view text) {
  std::vector<std::int64_t> extent;
  for (const double index : numbers_in(text, 6, "extent")) {
    if (index != std::trunc(index) || std::fabs(index) > 0x1p48)
      throw Error("its extent is not given as integers");
    extent.push_back(static_cast<std::int64_t>(index));
  }
  Axes points{{}, {"z", "y", "x"}};
  Axes cells = points;
  for (std::size_t axis = 3; axis-- > 0;) {
    const std::int64_t length =
        std::max<std::int64_t>(extent[2 * axis + 1] - extent[2 * axis] + 1, 0);
    points.shape.push_back(static_cast<std::uint64_t>(length));
    cells.shape.push_back(points.shape.back() - (length > 1 ? 1 : 0));
  }
  if (!axes_.empty()) throw Error("it gives its size twice");
  axes_ = {{Association::point, points}, {Association::cell, cells}};
  entries_.push_back({list_in_memory("extent", DType::i64, extent, Role::category), {}});
}

void Mesh::set_image(std::string_view origin, std::string_view spacing,
                     std::string_view direction) {
  const auto add_list = [&](const char* name, std::string_view given, std::string_view usual) {
    const auto numbers = numbers_in(given.empty() ? usual : given, (usual.size() + 1) / 2, name);
    entries_.push_back({coordinates_in_memory(name, numbers), {}});
  };
  add_list("origin", origin, "0 0 0");
  add_list("spacing", spacing, "1 1 1");
  add_list("direction", direction, "1 0 0 0 1 0 0 0 1");
}

std::uint64_t Mesh::count(Association of) const {
  if (!axes_.contains(of))
    throw Error(fmt::format("it has no number of {}s", association_name(of)));
  return element_count(axes_.at(of).shape);
}

Mesh::Entry& Mesh::add(Array array, Axes axes, Role role) {
  if (array.components != 1) {
    axes.shape.push_back(array.components);
    axes.names.emplace_back("component");
  }
  if (element_count(axes.shape) != array.values.count) {
    throw Error(fmt::format("the array {} has {}, but its shape is {}", array.name,
                            count_text(array.values.count, "value"), shape_text(axes.shape)));
  }
  Variable variable = variable_of(file_, array.name, std::move(array.values), axes.shape);
  variable.dimensions = std::move(axes.names);
  variable.role = role;
  return entries_.emplace_back(Entry{std::move(variable), std::move(array.attributes)});
}

void Mesh::add_points(Array array) {
  if (count(Association::point) == 0 && array.values.count == 0) return;
  array.name = "points";
  add(std::move(array), axes_.at(Association::point), Role::coordinate);
}

void Mesh::add_axis(std::size_t axis, Array array) {
  const auto points = axes_.find(Association::point);
  if (axis > 2 || points == axes_.end() || points->second.shape.size() != 3)
    throw Error("its coordinates do not fit its dimensions");
  const std::string& name = array.name = points->second.names[2 - axis];
  Axes axes{{points->second.shape[2 - axis]}, {name}};
  add(std::move(array), std::move(axes), Role::coordinate);
}

void Mesh::add_cells(const std::string& kind, Array array, std::optional<std::uint64_t> cells) {
  // XML lists the kinds of cell that a mesh does not have, and legacy files leave them out.
  if (array.values.count == 0 && cells.value_or(0) == 0) return;
  // Each kind of file has its own choice of widths.
  array.values = widened(std::move(array.values));
  if (!kind.empty()) array.name = kind + "/" + array.name;
  Axes axes{{cells.value_or(array.values.count / array.components)},
            {cells && kind.empty() ? "cell" : array.name}};
  add(std::move(array), std::move(axes), Role::category);
}

void Mesh::add_data(Association of, Array array) {
  const bool is_field = of == Association::field;
  if (!is_field) count(of);
  if (array.name.empty()) array.name = "unnamed";
  const std::string name = array.name;
  const Role role = name == "vtkGhostType"                                ? Role::category
                    : is_field && (name == "TimeValue" || name == "TIME") ? Role::coordinate
                                                                          : Role::data;
  Axes axes = is_field ? Axes{{array.values.count / array.components}, {"tuple"}} : axes_.at(of);
  Entry& entry = add(std::move(array), std::move(axes), role);
  entry.variable.origin = {.association = association_name(of), .name = name};
  if (of != Association::point) {
    entry.variable.required_attributes =
        std::make_shared<Properties>(Properties{{"VTK association", association_name(of)}});
  }
}

void Mesh::set_active(Association of, const std::string& kind, const std::string& name) {
  const std::string key = fmt::format("@{}.{}", association_name(of), kind);
  // Converters often drop these.
  if (std::ranges::count(attributes_, key, &TextAttribute::name) == 0)
    attributes_.push_back({.name = key, .owner = "", .text = name, .is_optional = true});
}

void Mesh::add_attribute(TextAttribute attribute) { attributes_.push_back(std::move(attribute)); }

Dataset Mesh::finish() && {
  Dataset dataset;
  dataset.format = "VTK";
  dataset.attributes = std::move(attributes_);
  std::map<std::string, int> uses;
  for (const Entry& entry : entries_) ++uses[entry.variable.name];
  for (Entry& entry : entries_) {
    Variable& variable = dataset.variables.emplace_back(std::move(entry.variable));
    variable.origin.name = variable.name;
    if (uses[variable.name] > 1) variable.name = variable.origin.associated_name();
    dataset.dimensions.insert(variable.dimensions.begin(), variable.dimensions.end());
    for (const Property& each : entry.attributes)
      dataset.attributes.push_back({.name = variable.name + "@" + each.name,
                                    .owner = variable.name,
                                    .text = each.text,
                                    .origin = variable.origin});
  }
  make_names_unique(dataset);
  return dataset;
}

void add_piece(Dataset& whole, Dataset piece, const std::string& prefix, bool has_own_dimensions) {
  for (Variable& variable : piece.variables) {
    variable.aliases.push_back(variable.name);
    variable.name.insert(0, prefix);
    variable.origin.piece.insert(0, prefix);
    for (std::string& dimension : variable.dimensions) {
      if (has_own_dimensions && dimension != "component") dimension.insert(0, prefix);
      whole.dimensions.insert(dimension);
    }
    whole.variables.push_back(std::move(variable));
  }
  for (TextAttribute& attribute : piece.attributes) {
    attribute.name.insert(attribute.owner.empty() ? 1 : 0, prefix);
    if (!attribute.owner.empty()) attribute.owner.insert(0, prefix);
    whole.attributes.push_back(std::move(attribute));
  }
  whole.parts.insert(whole.parts.end(), piece.parts.begin(), piece.parts.end());
  whole.notes.insert(whole.notes.end(), piece.notes.begin(), piece.notes.end());
}

void make_names_unique(Dataset& dataset) {
  number_repeats(dataset.variables);
  number_repeats(dataset.attributes);
}

}  // namespace repdiff::vtk
