#include "compare/map.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernel/element.h"
#include "kernel/wide.h"

namespace repdiff {
namespace {

constexpr std::uint64_t kMaxCellsAlong = 360;

// In the order in which one outweighs another within a cell.
constexpr double kNoValue = -1;
constexpr double kMismatch = std::numeric_limits<double>::infinity();

double weight_of(double a, double b) {
  if (std::isfinite(a) && std::isfinite(b))
    return std::min(std::fabs(a - b), std::numeric_limits<double>::max());
  if (is_mismatch(a, b)) return kMismatch;
  return kNoValue;
}

void normalise(DifferenceMap& map, const std::vector<double>& weights) {
  for (const double weight : weights) {
    if (weight != kMismatch) map.greatest = std::max(map.greatest, weight);
  }
  for (const double weight : weights) {
    if (weight == kMismatch || weight == kNoValue) {
      map.cells.push_back(weight == kMismatch ? DifferenceMap::kMismatched
                                              : DifferenceMap::kMasked);
    } else {
      map.cells.push_back(
          weight == 0 ? 0 : std::max(static_cast<float>(weight / map.greatest), 1e-30F));
    }
  }
}

}  // namespace

std::optional<std::pair<Verdict, double>> map_priority(const VariableResult& variable) {
  const Shape& shape = variable.shape;
  const Statistics& numbers = variable.judgement.statistics;
  const std::size_t series_axes = variable.slices && !variable.slices->labels.empty() ? 1 : 0;
  if (variable.dtype == DType::text || variable.broadcast ||
      numbers.differing + numbers.mismatched == 0 || shape.size() < 2 + series_axes ||
      shape.back() < 2 || shape[shape.size() - 2] < 2) {
    return std::nullopt;
  }
  return std::pair(variable.judgement.verdict,
                   numbers.mismatched > 0 ? kMismatch : numbers.rel_diff);
}

DifferenceMap map_differences(const Operand& a, const Operand& b, const VariableResult& result) {
  DifferenceMap map;
  map.plane = unravel(result.judgement.statistics.worst.value().position, result.shape);
  map.plane.resize(map.plane.size() - 2);
  const Shape& shape = a.variable.shape;
  const std::size_t leading = shape.size() - 2;
  Box plane = Box::whole(shape);
  std::copy(map.plane.end() - static_cast<std::ptrdiff_t>(leading), map.plane.end(),
            plane.start.begin());
  std::fill_n(plane.count.begin(), leading, 1);

  const std::uint64_t rows = shape[leading];
  const std::uint64_t columns = shape.back();
  map.cell_size = (std::max(rows, columns) - 1) / kMaxCellsAlong + 1;
  map.rows = (rows - 1) / map.cell_size + 1;
  map.columns = (columns - 1) / map.cell_size + 1;
  std::vector<double> weights(map.rows * map.columns, kNoValue);
  Reader reader_a(a);
  Reader reader_b(b);
  reader_a.load(plane);
  reader_b.load(plane);
  for (std::uint64_t done = 0; done < rows * columns;) {
    const std::size_t count = std::min<std::uint64_t>(Cursor::kMaxBlock, rows * columns - done);
    const void* block_a = reader_a.next(count);
    const void* block_b = reader_b.next(count);
    for (std::size_t i = 0; i < count; ++i, ++done) {
      double& cell =
          weights[done / columns / map.cell_size * map.columns + done % columns / map.cell_size];
      cell = std::max(cell, weight_of(sample_of(a.variable.encoding, block_a, i).number,
                                      sample_of(b.variable.encoding, block_b, i).number));
    }
  }
  normalise(map, weights);
  return map;
}

}  // namespace repdiff
