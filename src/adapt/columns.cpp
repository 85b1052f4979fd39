#include <algorithm>
#include <cstring>

#include "adapt/adapters.h"
#include "adapt/match.h"
#include "array/views.h"
#include "dataset/cells.h"
#include "formats/io/stored_array.h"
#include "model/line_pattern.h"
#include "model/numeral.h"
#include "model/text.h"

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

// The rows and columns of a dataset that is a table of several columns and no more; else empty.
Shape table_shape(const Dataset& dataset) {
  if (!dataset.is_textual()) return {};
  const std::vector<const Variable*> columns = candidates_for_unnamed(dataset, {});
  // The variables of a log have keys.
  if (columns.size() < 2 || !std::ranges::all_of(columns, &std::string::empty, &Variable::key))
    return {};
  return {element_count(columns.front()->shape), columns.size()};
}

// Whether the array has the table's number of columns or, if it has no shape, its number of values.
bool is_matrix_for(const DatasetPtr& array, const DatasetPtr& text) {
  if (!array || !text || !array->is_unnamed || array->is_untyped()) return false;
  const Shape table = table_shape(*text);
  if (table.empty()) return false;
  const Shape& shape = array->variables.front().shape;
  if (shape.size() == 2) return shape.back() == table.back();
  return shape == Shape{element_count(table)} && (array->reshape || table.front() == 1);
}

void cut_into_columns(Dataset& array, const Dataset& table) {
  const Variable matrix = array.reshape ? std::exchange(array.reshape, nullptr)(table_shape(table))
                                        : array.variables.front();
  array.variables.clear();
  array.is_unnamed = false;
  array.keep_order = true;
  Box column = Box::whole(matrix.shape);
  column.count.back() = 1;
  for (const Variable* like : candidates_for_unnamed(table, {})) {
    Variable& own = array.variables.emplace_back(matrix.with(section_of(matrix, column, 0, 1)));
    own.name = like->name;
    own.required_attributes = like->required_attributes;
    ++column.start.back();
  }
}

// Makes one matrix of a table's columns. Throws Error unless they are all of one type.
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

// Rulers and comments say nothing, and a line with numbers has variables of its own.
bool is_only_words(std::string_view pattern) {
  if (pattern == text::kUnitsMark) return true;
  return text::kCommentSigns.find(pattern.front()) == std::string_view::npos &&
         pattern.find(text::kFieldMark) == std::string_view::npos &&
         std::ranges::any_of(pattern,
                             [](char c) { return text::is_ascii_letter(c) || (c & 0x80) != 0; });
}

}  // namespace

void check_words_beside_array(const Dataset& text, const Selection& selection) {
  const auto words = std::ranges::find_if(text.variables, is_words);
  if (words == text.variables.end() || !selection.includes(*words)) return;
  const Operand operand{text.label, *words};
  const std::optional<std::uint64_t> found = find_cell(
      operand,
      [](std::string_view line, std::uint64_t /*position*/) { return is_only_words(line); });
  if (!found) return;
  throw Error(text.label + ": " + words->locate(*found) + " says \"" +
              excerpt(cell_at(operand, *found), 0) +
              "\", and an array has no words to match; if it does not matter, leave it out with "
              "--ignore-lines");
}

void split_into_columns(Pair& pair, const Selection& selection) {
  const bool a_is_matrix = is_matrix_for(pair.a, pair.b);
  DatasetPtr& table = a_is_matrix ? pair.b : pair.a;
  DatasetPtr& array = a_is_matrix ? pair.a : pair.b;
  const auto cut = [&](Dataset& own) { cut_into_columns(own, *table); };
  if (is_matrix_for(pair.truth, table)) replace(pair.truth, cut);
  if (is_matrix_for(array, table)) {
    replace(array, cut);
    check_words_beside_array(*table, selection);
    replace(table, [](Dataset& own) { std::erase_if(own.variables, is_words); });
  } else if (is_matrix_for(pair.a, pair.truth)) {
    replace(pair.truth, join_columns);
  }
}

}  // namespace repdiff
