#include "compare/printed/columns.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "compare/match/match.h"
#include "compare/match/views.h"

namespace repdiff {
namespace {

class MatrixCursor final : public Cursor {
 public:
  explicit MatrixCursor(std::shared_ptr<const std::vector<Variable>> columns)
      : columns_(std::move(columns)), size_(size_of(columns_->front().encoding.type)) {}

  void load(const Box& tile) override {
    held_.resize(element_count(tile.count) * size_);
    taken_ = 0;
    for (std::uint64_t j = 0; j < tile.count[1]; ++j) {
      const std::unique_ptr<Cursor> column = (*columns_)[tile.start[1] + j].open();
      column->load({{tile.start[0]}, {tile.count[0]}});
      for (std::uint64_t i = 0; i < tile.count[0]; ++i)
        std::memcpy(&held_[(i * tile.count[1] + j) * size_], column->next(1), size_);
    }
  }
  const void* next(std::size_t count) override {
    return &held_[std::exchange(taken_, taken_ + count * size_)];
  }

 private:
  std::shared_ptr<const std::vector<Variable>> columns_;
  std::size_t size_;
  std::vector<std::byte> held_;
  std::size_t taken_ = 0;
};

}  // namespace

Shape table_shape(const Contents& contents) {
  if (!is_printed(contents)) return {};
  const std::vector<const Variable*> columns = candidates_for_bare(contents, {});
  // The variables of a log have keys.
  if (columns.size() < 2 || !std::ranges::all_of(columns, &std::string::empty, &Variable::key))
    return {};
  return {element_count(columns.front()->shape), columns.size()};
}

bool fits_table(const Input& array, const Shape& table) {
  if (table.empty() || !array.contents().bare || array.is_untyped()) return false;
  const Shape& shape = array.contents().variables.front().shape;
  if (shape.size() == 2) return shape.back() == table.back();
  return shape == Shape{element_count(table)} && (array.lacks_shape() || table.front() == 1);
}

void cut_into_columns(Input& array, const Contents& table) {
  array.suggest_shape(table_shape(table));
  Contents& contents = array.contents();
  const auto matrix = std::make_shared<const Variable>(contents.variables.front());
  contents.variables.clear();
  contents.bare = false;
  contents.keep_order = true;
  Box column = Box::whole(matrix->shape);
  column.count.back() = 1;
  for (const Variable* like : candidates_for_bare(table, {})) {
    Variable& own = contents.variables.emplace_back(section_of(matrix, column, 0, 1));
    own.name = like->name;
    own.meaning = like->meaning;
    ++column.start.back();
  }
}

void join_columns(Contents& table) {
  const auto columns = std::make_shared<std::vector<Variable>>();
  for (const Variable* column : candidates_for_bare(table, {})) {
    columns->push_back(*column);
    if (column->dtype == DType::text || column->encoding != columns->front().encoding) {
      throw Error(
          "it is no matrix, since its columns are not all decimals or all integers; print them "
          "alike");
    }
  }
  Variable matrix;
  matrix.name = "data";
  matrix.dtype = columns->front().dtype;
  matrix.encoding = columns->front().encoding;
  matrix.shape = table_shape(table);
  matrix.open = [columns] { return std::make_unique<MatrixCursor>(columns); };
  table.variables = {std::move(matrix)};
  table.implied.clear();
  table.bare = true;
}

}  // namespace repdiff
