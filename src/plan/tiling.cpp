#include "plan/tiling.h"

#include <algorithm>
#include <numeric>

namespace repdiff {
namespace {

// Elements in a row that are worth a system call.
constexpr std::uint64_t kLongRun = 4096;

std::uint64_t divide_up(std::uint64_t x, std::uint64_t y) { return (x + y - 1) / y; }

class Planner {
 public:
  Planner(const Shape& shape, std::span<const ChunkLayout> sides, const TileBudget& budget)
      : shape_(shape), wanted_(budget.elements) {
    std::size_t bytes_each = 0;
    for (const ChunkLayout& side : sides) {
      bytes_each += side.element_size;
      has_flat_side_ |= side.chunk_shape.empty();
      room_ = std::max(room_, element_count(sides_.emplace_back(clipped(side)).chunk_shape));
    }
    room_ = std::max(room_, budget.bytes / std::max<std::size_t>(bytes_each, 1));
  }

  Shape tile() const {
    if (Shape all = common_multiple(); element_count(all) <= room_) return enlarged(all);
    std::vector<Shape> tiles(sides_.size());
    std::ranges::transform(sides_, tiles.begin(), [&](const ChunkLayout& side) {
      return least_wasteful_multiple(side.chunk_shape);
    });
    return std::ranges::min(tiles, {}, [&](const Shape& tile) { return cost(tile); });
  }

 private:
  ChunkLayout clipped(ChunkLayout side) const {
    side.chunk_shape.resize(shape_.size(), 1);
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      side.chunk_shape[axis] = std::clamp<std::uint64_t>(side.chunk_shape[axis], 1, shape_[axis]);
    }
    return side;
  }

  Shape common_multiple() const {
    Shape tile(shape_.size(), 1);
    for (std::size_t axis = 0; axis < tile.size(); ++axis) {
      for (const ChunkLayout& side : sides_) {
        const std::uint64_t length = side.chunk_shape[axis];
        const std::uint64_t times = tile[axis] / std::gcd(tile[axis], length);
        tile[axis] = times <= shape_[axis] / length ? times * length : shape_[axis];
      }
    }
    return tile;
  }

  // Along the last axes first, so that a flat side is read in long runs.
  Shape enlarged(Shape tile) const {
    std::uint64_t run = 1;
    for (std::size_t axis = tile.size(); axis-- > 0;) {
      const std::uint64_t size = element_count(tile);
      std::uint64_t times = wanted_ / size;
      if (has_flat_side_) times = std::max(times, kLongRun / (run * tile[axis]));
      times = std::clamp<std::uint64_t>(times, 1, std::max<std::uint64_t>(room_ / size, 1));
      // Equal parts, rather than a sliver at the end.
      const std::uint64_t units = divide_up(shape_[axis], tile[axis]);
      tile[axis] = std::min(shape_[axis], tile[axis] * divide_up(units, divide_up(units, times)));
      if (tile[axis] < shape_[axis]) break;
      run *= tile[axis];
    }
    return tile;
  }

  // Of decoding, per element, with each chunk decoded once for each tile that it reaches into.
  double cost(const Shape& tile) const {
    double total = 0;
    for (const ChunkLayout& side : sides_) {
      double repeats = 1;
      for (std::size_t axis = 0; axis < tile.size(); ++axis) {
        if (tile[axis] == shape_[axis]) continue;
        const std::uint64_t overhang =
            side.chunk_shape[axis] - std::gcd(side.chunk_shape[axis], tile[axis]);
        repeats *= std::min(1 + static_cast<double>(overhang) / static_cast<double>(tile[axis]),
                            static_cast<double>(divide_up(shape_[axis], tile[axis])));
      }
      total += repeats * std::max(side.decode_cost, 0.1);
    }
    return total;
  }

  // Grows the tile along whichever axis saves most, while there is room.
  Shape least_wasteful_multiple(const Shape& chunk_shape) const {
    Shape tile = chunk_shape;
    while (true) {
      Shape best = tile;
      for (std::size_t axis = tile.size(); axis-- > 0;) {
        const std::uint64_t fits = room_ / (element_count(tile) / tile[axis]);
        Shape grown = tile;
        grown[axis] = std::min(2 * tile[axis], shape_[axis]);
        if (grown[axis] > fits)
          grown[axis] = std::max(tile[axis], fits / chunk_shape[axis] * chunk_shape[axis]);
        if (cost(grown) < cost(best)) best = grown;
      }
      if (best == tile) return tile;
      tile = best;
    }
  }

  const Shape& shape_;
  std::vector<ChunkLayout> sides_;
  std::uint64_t wanted_;
  std::uint64_t room_ = 0;
  bool has_flat_side_ = false;
};

}  // namespace

Tiling::Tiling(Shape shape, Shape tile, std::size_t slowest_axis)
    : shape_(std::move(shape)), tile_(std::move(tile)), slowest_axis_(slowest_axis) {
  for (std::size_t axis = 0; axis < shape_.size(); ++axis)
    tiles_along_.push_back(divide_up(shape_[axis], tile_[axis]));
  if (slowest_axis_ > 0) std::swap(tiles_along_.front(), tiles_along_[slowest_axis_]);
  count_ = element_count(tiles_along_);
}

Box Tiling::operator[](std::uint64_t index) const {
  Box box{unravel(index, tiles_along_), tile_};
  if (slowest_axis_ > 0) std::swap(box.start.front(), box.start[slowest_axis_]);
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    box.start[axis] *= tile_[axis];
    box.count[axis] = std::min(tile_[axis], shape_[axis] - box.start[axis]);
  }
  return box;
}

bool are_interleaved(const Shape& tile, std::size_t axis) {
  return tile[axis] > 1 && std::ranges::any_of(std::span(tile).first(axis),
                                               [](std::uint64_t length) { return length > 1; });
}

Tiling plan_tiles(const Shape& shape, std::span<const ChunkLayout> sides,
                  const TileBudget& budget) {
  if (element_count(shape) == 0) return {shape, Shape(shape.size(), 1)};
  return {shape, Planner(shape, sides, budget).tile()};
}

Tiling plan_tiles_by(std::size_t axis, const Shape& shape, std::span<const ChunkLayout> sides,
                     const TileBudget& budget) {
  if (element_count(shape) == 0) return plan_tiles(shape, sides, budget);
  // Each part of a slice costs a summary, so a tile takes long parts of few slices: as many as fill
  // it, or as it takes to read long runs.
  constexpr std::uint64_t kMostSlices = 1024;
  constexpr std::uint64_t kLeastPart = 2048;
  const std::uint64_t slices =
      std::clamp<std::uint64_t>(std::max(budget.elements / (element_count(shape) / shape[axis]),
                                         kLongRun / dense_strides(shape)[axis]),
                                1, kMostSlices);
  std::uint64_t length = 1;
  for (const ChunkLayout& side : sides) {
    if (!side.chunk_shape.empty()) length = std::max(length, side.chunk_shape[axis]);
  }
  Shape band = shape;
  band[axis] = std::min(shape[axis], divide_up(slices, length) * length);
  const std::uint64_t elements = std::min(slices, shape[axis]) * kLeastPart;
  return {shape, Planner(band, sides, {std::max(budget.elements, elements), budget.bytes}).tile(),
          axis};
}

}  // namespace repdiff
