#include "judge/evidence.h"

#include "dataset/cells.h"
#include "judge/statistics.h"
#include "kernel/wide.h"

namespace repdiff {

Value value_at(const Operand& operand, std::uint64_t position) {
  const Variable& variable = operand.variable;
  Reader reader(operand);
  reader.load({unravel(position, variable.shape), Shape(variable.shape.size(), 1)});
  const void* element = reader.next(1);
  if (variable.dtype != DType::text)
    return value_of(sample_of(variable.encoding, element, 0), variable.dtype);
  return {.dtype = DType::text,
          .exact = std::string(*static_cast<const std::string_view*>(element))};
}

Value text_at(const Operand& operand, std::uint64_t position) {
  return {.dtype = DType::text, .exact = cell_at(operand, position)};
}

Place place_at(const Operand& a, const Operand& b, std::uint64_t position) {
  return {position, value_at(a, position), value_at(b, position)};
}

std::string location_of(const Variable& a, const Variable& b, std::uint64_t position) {
  const auto in = [&](const Variable& side) {
    return side.locate && position < element_count(side.shape) ? side.locate(position) : "";
  };
  std::string in_a = in(a);
  const std::string in_b = in(b);
  if (in_a == in_b) return in_a;
  if (in_a.empty() || in_b.empty()) return in_a + in_b + (in_b.empty() ? " of A" : " of B");
  return in_a + " of A, " + in_b + " of B";
}

}  // namespace repdiff
