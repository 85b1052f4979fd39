#include "engine/map.h"

#include <tbb/combinable.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "array/reader.h"
#include "execute/share_out.h"
#include "kernel/element.h"
#include "kernel/kernel.h"
#include "kernel/wide.h"
#include "plan/tiling.h"

namespace repdiff {
namespace {

constexpr std::uint64_t kMaxCellsAlong = 360;

// In the order in which one outweighs another within a cell.
constexpr double kNoValue = -1;
constexpr double kMismatch = std::numeric_limits<double>::infinity();

double weight_of(double a, double b) {
  if (const double gap = std::fabs(a - b); gap < kMismatch) return gap;
  if (std::isfinite(a) && std::isfinite(b)) return std::numeric_limits<double>::max();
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

// The more of the encoding is a constant, the fewer branches the loop has.
template <DType kType>
void decode_all(Encoding encoding, const void* block, std::span<double> values) {
  const auto loop = [&](const Encoding& known) {
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = decode(known, stored_bits(known, block, i)).value;
  };
  if (encoding == Encoding{.type = kType}) return loop({.type = kType});
  encoding.type = kType;
  loop(encoding);
}

void decode_block(const Encoding& encoding, const void* block, std::span<double> values) {
  if (encoding.type == DType::f32) return decode_all<DType::f32>(encoding, block, values);
  if (encoding.type == DType::f64) return decode_all<DType::f64>(encoding, block, values);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = sample_of(encoding, block, i).number;
}

// Raises the weights of the map's cells to those of the tile's points.
void weigh_tile(std::span<const Operand, 2> sides, Readers& readers, const Box& tile,
                const DifferenceMap& map, std::span<double> weights) {
  constexpr std::size_t kBlock = 8192;
  const PreciseArithmetic precise;
  std::vector<double> a(kBlock);
  std::vector<double> b(kBlock);
  const std::uint64_t end_column = tile.start.back() + tile.count.back();
  std::uint64_t row = tile.start[tile.start.size() - 2];
  std::uint64_t column = tile.start.back();
  readers.load(tile);
  for (std::uint64_t left = element_count(tile.count); left > 0;) {
    const std::size_t count = std::min<std::uint64_t>(kBlock, left);
    const std::span<const void* const> blocks = readers.next(count);
    decode_block(sides[0].variable.encoding, blocks[0], {a.data(), count});
    decode_block(sides[1].variable.encoding, blocks[1], {b.data(), count});
    for (std::size_t i = 0; i < count;) {
      const std::uint64_t cell = column / map.cell_size;
      const std::uint64_t in_cell = std::min((cell + 1) * map.cell_size, end_column) - column;
      const std::size_t length = std::min<std::uint64_t>(in_cell, count - i);
      double& stored = weights[row / map.cell_size * map.columns + cell];
      double weight = stored;
      for (const std::size_t end = i + length; i < end; ++i)
        weight = std::max(weight, weight_of(a[i], b[i]));
      stored = weight;
      column += length;
      if (column < end_column) continue;
      column = tile.start.back();
      ++row;
    }
    left -= count;
  }
}

// The sides may lack the result's leading axis.
DifferenceMap map_differences(std::span<const Operand, 2> sides, const VariableResult& result) {
  DifferenceMap map;
  map.plane = unravel(result.judgement.statistics.worst.value().position, result.shape);
  map.plane.resize(map.plane.size() - 2);
  Shape plane = sides[0].variable.shape;
  const std::size_t leading = plane.size() - 2;
  std::fill_n(plane.begin(), leading, 1);
  const std::uint64_t rows = plane[leading];
  const std::uint64_t columns = plane.back();
  map.cell_size = (std::max(rows, columns) - 1) / kMaxCellsAlong + 1;
  map.rows = (rows - 1) / map.cell_size + 1;
  map.columns = (columns - 1) / map.cell_size + 1;

  std::vector<Layout> layouts;
  for (const Operand& side : sides) {
    const Variable& variable = side.variable;
    layouts.push_back(
        {variable.chunk_shape, size_of(variable.encoding.type), variable.decode_cost});
  }
  const Tiling tiling = plan_tiles(plane, layouts, {.elements = 1 << 18, .bytes = 48 << 20});
  std::vector<double> weights(map.rows * map.columns, kNoValue);
  tbb::combinable<std::vector<double>> of_threads(
      [size = weights.size()] { return std::vector(size, kNoValue); });
  share_out(
      tiling.count(), [&] { return Readers(sides, false); },
      [&](Readers& readers, std::uint64_t index) {
        Box tile = tiling[index];
        std::copy_n(map.plane.end() - static_cast<std::ptrdiff_t>(leading), leading,
                    tile.start.begin());
        weigh_tile(sides, readers, tile, map, of_threads.local());
        return true;
      });
  of_threads.combine_each([&](const std::vector<double>& own) {
    std::ranges::transform(weights, own, weights.begin(), std::ranges::max);
  });
  normalise(map, weights);
  return map;
}

// The match that holds the worst value; null if the series is not what gave this result.
const Match* worst_match(const Series& series, const VariableResult& result) {
  const Shape shape(result.shape.begin() + (series.labels.empty() ? 0 : 1), result.shape.end());
  const std::uint64_t index =
      result.judgement.statistics.worst.value().position / element_count(shape);
  const auto fits = [&](const Variable* side) {
    return side != nullptr && side->error.empty() && side->dtype != DType::text &&
           side->shape == shape;
  };
  if (shape.size() < 2 || index >= series.matches.size()) return nullptr;
  const Match& match = series.matches[index];
  return fits(match.a) && fits(match.b) ? &match : nullptr;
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

void add_maps(std::span<VariableResult> variables, const std::string& a, const std::string& b,
              std::span<const Series> series, std::size_t maps) {
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (map_priority(variables[i])) chosen.push_back(i);
  }
  std::ranges::stable_sort(chosen, std::greater(),
                           [&](std::size_t i) { return map_priority(variables[i]); });
  tbb::parallel_for(std::size_t{0}, std::min(chosen.size(), maps), [&](std::size_t n) {
    VariableResult& variable = variables[chosen[n]];
    const Match* match =
        series.size() == variables.size() ? worst_match(series[chosen[n]], variable) : nullptr;
    if (match == nullptr)
      throw Error(fmt::format("{} or {} changed while it was being read", a, b));
    variable.map =
        map_differences(std::array{Operand{a, *match->a}, Operand{b, *match->b}}, variable);
  });
}

}  // namespace repdiff
