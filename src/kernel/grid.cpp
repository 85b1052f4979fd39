#include "kernel/grid.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernel/element.h"

namespace repdiff {
namespace {

// Rounding only clears low bits, so this carries through products and sums.
int lowest_bit(double x) {
  constexpr int kAboveAll = 2000;
  const Term term = term_of({x, 0});
  return x == 0 ? kAboveAll
                : term.exponent + std::countr_zero(static_cast<std::uint64_t>(term.mantissa));
}

}  // namespace

std::optional<int> common_grid(const Pairing& pairing) {
  const double step = pairing.config.distance_unit.step;
  if (!std::isnormal(step) || step != std::ldexp(1, lowest_bit(step))) return std::nullopt;
  // The squares of sums of such values need only one split.
  constexpr int kShort = 45;
  int grid = kShort;
  double greatest = 0;
  for (const Encoding* side : {&pairing.a, &pairing.b}) {
    const auto [scale, offset, factor] = side->packed ? side->packing : Packing();
    const double codes = power_of_two(8 * static_cast<int>(size_of(side->type)));
    const double bound = (codes * std::fabs(scale) + std::fabs(offset)) * std::fabs(factor);
    if (!is_integer(side->type) || !std::isfinite(bound)) return std::nullopt;
    greatest = std::max(greatest, bound);
    grid = std::min(grid, std::min(lowest_bit(scale), lowest_bit(offset)) + lowest_bit(factor));
  }
  if (greatest == 0 || exponent_of(greatest) - grid > kShort) return std::nullopt;
  return grid;
}

}  // namespace repdiff
