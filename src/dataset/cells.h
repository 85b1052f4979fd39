// Reads the cells of textual variables.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "dataset/reader.h"

namespace repdiff {

constexpr std::uint64_t kCellsAtOnce = 256;

// The same variable, with its cells as they were printed.
inline Variable as_text(Variable variable) {
  variable.dtype = DType::text;
  variable.encoding = {.type = DType::text};
  variable.open = variable.open_text;
  return variable;
}

// Whether it is the variable of a text file that holds what is left of each line without numbers.
inline bool is_words(const Variable& variable) {
  return variable.is_attribute && variable.open_text;
}

// The cell at a position, as it was printed.
inline std::string cell_at(const Operand& operand, std::uint64_t position) {
  const Shape& shape = operand.variable.shape;
  const Variable cells = as_text(operand.variable);
  Reader reader({operand.label, cells});
  reader.load({unravel(position, shape), Shape(shape.size(), 1)});
  return std::string(*static_cast<const std::string_view*>(reader.next(1)));
}

// The first position in a text variable whose cell satisfies stops(cell, position).
template <class Stops>
std::optional<std::uint64_t> find_cell(const Operand& texts, Stops stops) {
  const std::uint64_t count = element_count(texts.variable.shape);
  if (count == 0) return std::nullopt;
  Reader cells(texts);
  cells.load(Box::whole(texts.variable.shape));
  for (std::uint64_t first = 0; first < count; first += kCellsAtOnce) {
    const std::size_t taken = std::min(kCellsAtOnce, count - first);
    const auto* block = static_cast<const std::string_view*>(cells.next(taken));
    for (std::size_t i = 0; i < taken; ++i) {
      if (stops(block[i], first + i)) return first + i;
    }
  }
  return std::nullopt;
}

// A text variable, from an index along its first axis to its end.
struct Tail {
  Operand operand;
  std::uint64_t from = 0;

  Box box() const {
    Box box = Box::whole(operand.variable.shape);
    box.start.front() = from;
    box.count.front() -= from;
    return box;
  }
};

// The first position, counted from their starts, whose cells differ and satisfy
// stops(a, b, position).
template <class Stops>
std::optional<std::uint64_t> find_cells(const Tail& a, const Tail& b, Stops stops) {
  const std::uint64_t count = std::min(element_count(a.box().count), element_count(b.box().count));
  if (count == 0) return std::nullopt;
  Reader in_a(a.operand);
  Reader in_b(b.operand);
  in_a.load(a.box());
  in_b.load(b.box());
  for (std::uint64_t first = 0; first < count; first += kCellsAtOnce) {
    const std::size_t taken = std::min(kCellsAtOnce, count - first);
    const auto* x = static_cast<const std::string_view*>(in_a.next(taken));
    const auto* y = static_cast<const std::string_view*>(in_b.next(taken));
    for (std::size_t i = 0; i < taken; ++i) {
      if (x[i] != y[i] && stops(x[i], y[i], first + i)) return first + i;
    }
  }
  return std::nullopt;
}

inline std::optional<std::uint64_t> first_differing_cell(const Tail& a, const Tail& b) {
  return find_cells(a, b, [](auto... /*cells*/) { return true; });
}

}  // namespace repdiff
