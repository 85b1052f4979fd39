// Cuts arrays of one shape into tiles, which threads take in any order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "model/box.h"

namespace repdiff {

// What one side prefers; see LazyArray.
struct ChunkLayout {
  Shape chunk_shape;
  std::size_t element_size = 1;
  double decode_cost = 0;
};

struct TileBudget {
  // What a tile should have, for the work to spread evenly at little cost.
  std::uint64_t elements;
  // What its sides may take together, unless a single chunk is larger.
  std::uint64_t bytes;
};

// Equal tiles from the origin, cut off at the edges, and numbered in row-major order but for
// one axis that may be made the slowest.
class Tiling {
 public:
  Tiling(Shape shape, Shape tile, std::size_t slowest_axis = 0);

  std::uint64_t count() const { return count_; }
  Box operator[](std::uint64_t index) const;

 private:
  Shape shape_;
  Shape tile_;
  std::size_t slowest_axis_;
  Shape tiles_along_;  // that axis first
  std::uint64_t count_;
};

// Whether a tile's slices along `axis` alternate as it is read, so that the tile must be held
// whole.
bool are_interleaved(const Shape& tile, std::size_t axis);

// Tiles of whole chunks of all sides if the budget allows, else those that decode least twice.
Tiling plan_tiles(const Shape& shape, std::span<const ChunkLayout> sides, const TileBudget& budget);

// The same, such that only a few thousand slices along `axis` are unfinished at any time.
Tiling plan_tiles_by(std::size_t axis, const Shape& shape, std::span<const ChunkLayout> sides,
                     const TileBudget& budget);

}  // namespace repdiff
