#include "adapt/columns.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "adapt/match.h"
#include "array/views.h"
#include "formats/io/stored_array.h"

namespace repdiff {
namespace {

// The columns' elements, of `size` bytes, in column-major order.
ReadBytes columns_reader(const std::shared_ptr<const std::vector<Variable>>& columns,
                         std::size_t size) {
  const std::uint64_t rows = element_count(columns->front().shape);
  return [=](std::uint64_t offset, std::span<std::byte> into) {
    for (std::uint64_t at = offset / size; !into.empty();) {
      const auto count =
          std::min<std::uint64_t>({into.size() / size, rows - at % rows, Cursor::kMaxBlock});
      const std::unique_ptr<Cursor> column = (*columns)[at / rows].open();
      column->load({{at % rows}, {count}});
      std::memcpy(into.data(), column->next(count), count * size);
      into = into.subspan(count * size);
      at += count;
    }
  };
}

}  // namespace

Shape table_shape(const Dataset& dataset) {
  if (!dataset.is_textual()) return {};
  const std::vector<const Variable*> columns = candidates_for_unnamed(dataset, {});
  // The variables of a log have keys.
  if (columns.size() < 2 || !std::ranges::all_of(columns, &std::string::empty, &Variable::key))
    return {};
  return {element_count(columns.front()->shape), columns.size()};
}

bool fits_table(const Input& array, const Shape& table) {
  if (table.empty() || !array.dataset().is_unnamed || array.is_untyped()) return false;
  const Shape& shape = array.dataset().variables.front().shape;
  if (shape.size() == 2) return shape.back() == table.back();
  return shape == Shape{element_count(table)} && (array.lacks_shape() || table.front() == 1);
}

void cut_into_columns(Input& array, const Dataset& table) {
  array.suggest_shape(table_shape(table));
  Dataset& dataset = array.dataset();
  const auto matrix = std::make_shared<const Variable>(dataset.variables.front());
  dataset.variables.clear();
  dataset.is_unnamed = false;
  dataset.keep_order = true;
  Box column = Box::whole(matrix->shape);
  column.count.back() = 1;
  for (const Variable* like : candidates_for_unnamed(table, {})) {
    Variable& own = dataset.variables.emplace_back(section_of(matrix, column, 0, 1));
    own.name = like->name;
    own.required_attributes = like->required_attributes;
    ++column.start.back();
  }
}

void join_columns(Dataset& table) {
  const auto columns = std::make_shared<std::vector<Variable>>();
  for (const Variable* column : candidates_for_unnamed(table, {})) {
    columns->push_back(*column);
    if (column->dtype == DType::text || column->encoding != columns->front().encoding) {
      throw Error(
          "it is no matrix, since its columns are not all decimals or all integers; print them "
          "alike");
    }
  }
  StoredArray array{Element::number(columns->front().encoding.type), table_shape(table)};
  array.strides = {array.element.size, array.shape.front() * array.element.size};
  const OpenBytes bytes = [=, size = array.element.size] { return columns_reader(columns, size); };
  Variable matrix = variable_for("data", array, bytes);
  matrix.dtype = columns->front().dtype;
  matrix.encoding = columns->front().encoding;
  table.variables = {std::move(matrix)};
  table.implied.clear();
  table.is_unnamed = true;
}

}  // namespace repdiff
