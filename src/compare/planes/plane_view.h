// One plane of an array as a variable of its own.
#pragma once

#include <cstdint>
#include <memory>

#include "compare/planes/alignment.h"
#include "formats/variable.h"

namespace repdiff {

// Planes that lie in the same chunks form a slab, which is decoded once and kept here for a while.
class SlabCache;
std::shared_ptr<SlabCache> make_slab_cache();

// The most that a slab of several planes takes, and the least that a cache holds.
constexpr std::uint64_t kSlabBytes = std::uint64_t{64} << 20;

class PlaneViews {
 public:
  // The planes span the last `rank` axes of an array of numbers.
  PlaneViews(const Variable& array, std::size_t rank, std::shared_ptr<SlabCache> cache);

  // It keeps the array's name and meaning.
  Variable plane(std::uint64_t number, const Alignment& alignment) const;

  // The number of the first plane of the slab that holds this one.
  std::uint64_t slab_of(std::uint64_t number) const;
  // What all the slabs would take in the cache.
  std::uint64_t shared_bytes() const;

 private:
  Box slab_around(std::uint64_t number) const;

  std::shared_ptr<const Variable> array_;
  std::shared_ptr<SlabCache> cache_;
  // The shape of the array and of a slab, along the axes that planes do not span.
  Shape outer_;
  Shape slab_;
  Variable plane_;
};

}  // namespace repdiff
