#include "engine/map.h"

#include <tbb/combinable.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "array/decode_block.h"
#include "array/views.h"
#include "execute/measure.h"
#include "judge/slices.h"
#include "kernel/element.h"
#include "kernel/kernel.h"
#include "plan/plan.h"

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

// Raises the weights of the map's cells to those of the tile's points.
void weigh_tile(std::span<const Operand, 2> sides, TileReader& reader, const Box& tile,
                const DifferenceMap& map, std::span<double> weights) {
  const PreciseArithmetic precise;
  std::vector<double> a;
  std::vector<double> b;
  const std::uint64_t end_column = tile.start.back() + tile.count.back();
  std::uint64_t row = tile.start.front();
  std::uint64_t column = tile.start.back();
  reader.read(tile, [&](Blocks blocks, std::size_t count) {
    a.resize(count);
    b.resize(count);
    decode_block<double>(sides[0].variable.encoding, blocks[0], a);
    decode_block<double>(sides[1].variable.encoding, blocks[1], b);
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
    return true;
  });
}

// The match may lack the result's leading axis.
DifferenceMap map_differences(const Pair& pair, const Match& match, const VariableResult& result,
                              std::uint64_t position, const Resources& resources) {
  DifferenceMap map;
  map.position = position;
  map.plane = unravel(position, result.shape);
  map.plane.resize(map.plane.size() - 2);
  Box plane = Box::whole(match.a->shape);
  const std::size_t leading = plane.count.size() - 2;
  std::fill_n(plane.count.begin(), leading, 1);
  std::copy_n(map.plane.end() - static_cast<std::ptrdiff_t>(leading), leading, plane.start.begin());
  const std::uint64_t rows = plane.count[leading];
  const std::uint64_t columns = plane.count.back();
  map.cell_size = (std::max(rows, columns) - 1) / kMaxCellsAlong + 1;
  map.rows = (rows - 1) / map.cell_size + 1;
  map.columns = (columns - 1) / map.cell_size + 1;

  const Variable a = match.a->with(section_of(*match.a, plane, leading, 2));
  const Variable b = match.b->with(section_of(*match.b, plane, leading, 2));
  const std::array sides = {Operand{pair.a->label, a}, Operand{pair.b->label, b}};
  std::vector<double> weights(map.rows * map.columns, kNoValue);
  tbb::combinable<std::vector<double>> of_threads(
      [size = weights.size()] { return std::vector(size, kNoValue); });
  for_each_tile(
      sides,
      [&](TileReader& reader, const Box& tile) {
        weigh_tile(sides, reader, tile, map, of_threads.local());
      },
      resources);
  of_threads.combine_each([&](const std::vector<double>& own) {
    std::ranges::transform(weights, own, weights.begin(), std::ranges::max);
  });
  normalise(map, weights);
  return map;
}

// The match that holds a position; null if the series is not what gave this result.
const Match* match_at(const Series& series, const VariableResult& result, std::uint64_t position) {
  const Shape shape(result.shape.begin() + (series.labels.empty() ? 0 : 1), result.shape.end());
  const std::uint64_t index = position / element_count(shape);
  const auto fits = [&](const Variable* side) {
    return side != nullptr && side->error.empty() && side->dtype != DType::text &&
           side->shape == shape;
  };
  if (shape.size() < 2 || index >= series.matches.size()) return nullptr;
  const Match& match = *series.matches[index];
  return fits(match.a) && fits(match.b) ? &match : nullptr;
}

// Along the first axis that has several, the slices before the one that holds `position`. None if
// they are too many to be steps.
std::vector<Slice> slices_before(const Check& check, std::uint64_t position,
                                 const Resources& resources) {
  constexpr std::uint64_t kMostSlices = 1 << 14;
  const Match& match = *check.match;
  Box before = Box::whole(match.a->shape);
  std::size_t axis = 0;
  while (axis + 3 < before.count.size() && before.count[axis] == 1) ++axis;
  before.count[axis] = unravel(position, match.a->shape)[axis];
  if (before.count[axis] == 0 || before.count[axis] > kMostSlices) return {};
  const Variable a = match.a->with(section_of(*match.a, before, 0, before.count.size()));
  const Variable b = match.b->with(section_of(*match.b, before, 0, before.count.size()));
  const std::array sides = {Operand{check.pair->a->label, a}, Operand{check.pair->b->label, b}};
  const Probe probe{0, 1, check.rule.config, std::bind_front(judge_slice, check.rule)};
  return measure(sides, {&probe, 1}, resources, axis).front().slices;
}

// An error spreads, so the first plane that fails shows its source better than the worst one does.
std::uint64_t position_to_map(const Pair& pair, const Match& match, const VariableResult& result,
                              const Scope& scope, const Resources& resources) {
  const std::uint64_t worst = result.judgement.statistics.worst.value().position;
  if (result.judgement.passed() || result.shape.size() < 3) return worst;
  if (const std::optional<Slices>& slices = result.slices) {
    const auto& first =
        slices->first_failing ? slices->all[*slices->first_failing].worst : std::nullopt;
    return first ? first->position : worst;
  }
  const Check check = plan_check({&pair, &match}, scope);
  if (!check.is_measurable()) return worst;
  const std::vector<Slice> before = slices_before(check, worst, resources);
  const auto first = std::ranges::find_if(before, &Slice::fails);
  return first != before.end() && first->worst ? first->worst->position : worst;
}

}  // namespace

std::optional<std::pair<Verdict, double>> map_priority(const VariableResult& variable) {
  const Shape& shape = variable.shape;
  const Statistics& numbers = variable.judgement.statistics;
  const std::size_t series_axes = variable.slices && !variable.slices->labels.empty() ? 1 : 0;
  if (variable.dtype == DType::text || variable.broadcast || variable.unseen_error ||
      numbers.differing + numbers.mismatched == 0 || shape.size() < 2 + series_axes ||
      shape.back() < 2 || shape[shape.size() - 2] < 2) {
    return std::nullopt;
  }
  return std::pair(variable.judgement.verdict,
                   numbers.mismatched > 0 ? kMismatch : numbers.rel_diff);
}

void add_maps(const Pair& pair, std::span<VariableResult> variables, std::size_t maps,
              const Scope& scope) {
  const Resources resources{.memory = scope.settings.resources.memory};
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (map_priority(variables[i])) chosen.push_back(i);
  }
  std::ranges::stable_sort(chosen, std::greater(),
                           [&](std::size_t i) { return map_priority(variables[i]); });
  tbb::parallel_for(std::size_t{0}, std::min(chosen.size(), maps), [&](std::size_t n) {
    VariableResult& variable = variables[chosen[n]];
    const auto holder_of = [&](std::uint64_t position) -> const Match& {
      const Match* match = chosen[n] < pair.series.size()
                               ? match_at(pair.series[chosen[n]], variable, position)
                               : nullptr;
      if (match != nullptr) return *match;
      throw Error(
          fmt::format("{} or {} changed while it was being read", pair.a->label, pair.b->label));
    };
    const Match& worst = holder_of(variable.judgement.statistics.worst.value().position);
    const std::uint64_t position = position_to_map(pair, worst, variable, scope, resources);
    variable.map = map_differences(pair, holder_of(position), variable, position, resources);
  });
}

}  // namespace repdiff
