// Views one plane of an array as a variable, and a list of planes as one array.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "adapt/fields/grid.h"
#include "dataset/dataset.h"

namespace repdiff {

// Planes that lie in the same chunks form a slab, which is decoded once and then cached.
class SlabCache;
// `memory` is for all the slabs; 0 for the default.
std::shared_ptr<SlabCache> make_slab_cache(std::uint64_t memory);

class PlaneViews {
 public:
  // The planes span the last `rank` axes of an array of numbers.
  PlaneViews(const Variable& array, std::size_t rank, std::shared_ptr<SlabCache> cache);

  const Shape& shape() const { return shape_; }

  // The plane keeps the array's name and required attributes.
  Variable plane(std::uint64_t number) const { return plane(number, {}, shape_); }
  // The plane with its points reordered, and then reshaped to as many points.
  Variable plane(std::uint64_t number, const Alignment& alignment, const Shape& shape) const;

  // The number of the first plane in the chunks that hold this one; nothing if it shares none.
  std::optional<std::uint64_t> chunk_of(std::uint64_t number) const;

 private:
  Box slab_around(std::uint64_t number) const;

  std::shared_ptr<const Variable> array_;
  std::shared_ptr<SlabCache> cache_;
  Shape shape_;
  // The shape of the array, of a chunk and of a slab, along the axes that planes do not span.
  Shape outer_;
  Shape chunk_;
  Shape slab_;
  bool is_shared_;
};

// An f64 array with the name and shape of `like`, from its planes in row-major order.
Variable array_of_planes(const Variable& like, std::vector<Variable> planes);

}  // namespace repdiff
