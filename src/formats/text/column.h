// A column of the store as a variable.
#pragma once

#include <memory>

#include "dataset/dataset.h"
#include "formats/text/store.h"

namespace repdiff::text {

struct Column {
  std::shared_ptr<const Store> store;
  std::shared_ptr<const LineGroup> group;
  std::size_t index = 0;
  std::size_t cells_per_line = 1;
  // If not 0, the cells are lists of this length, each after its count. The variable then holds
  // either the counts or the rest.
  std::uint64_t list_length = 0;
  bool takes_counts = false;

  std::uint64_t cell_at(std::uint64_t position) const {
    if (list_length == 0) return position;
    return takes_counts ? position * (list_length + 1) : position + position / list_length + 1;
  }
};

// The column as a variable without a name. Its type is the narrowest of i64, u64, f64 and f128 that
// holds its numbers, with other cells masked; or text, if it has words and no number.
Variable variable_of(const Column& column, bool keeps_digits);

// The `list_length` that a column of decimals shows.
std::uint64_t length_of_lists(const Column& column);

// For the column that holds each line's pattern.
Variable words_variable(const Column& column);

}  // namespace repdiff::text
