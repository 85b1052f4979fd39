#include "engine/patch.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "array/decode_block.h"
#include "execute/tiles.h"

namespace repdiff {
namespace {

// The leading axes give way first, down to `least` indices, so that rows stay whole.
Box box_around(const Shape& shape, std::uint64_t position, std::uint64_t size,
               std::uint64_t least) {
  const Shape centre = unravel(position, shape);
  Box box = Box::whole(shape);
  for (std::size_t axis = 0; axis < shape.size() && element_count(box.count) > size; ++axis) {
    const std::uint64_t rest = element_count(box.count) / shape[axis];
    const std::uint64_t count = std::min(shape[axis], std::max(least, size / rest));
    box.count[axis] = count;
    box.start[axis] =
        std::min(centre[axis] - std::min(centre[axis], count / 2), shape[axis] - count);
  }
  return box;
}

std::uint64_t decoded_for(const Box& box, const LazyArray& array) {
  if (array.is_stream) return element_count(array.shape);
  std::uint64_t elements = 1;
  for (std::size_t axis = 0; axis < box.count.size(); ++axis) {
    const std::uint64_t chunk = array.chunk_shape.empty() ? 1 : array.chunk_shape[axis];
    const std::uint64_t last = box.start[axis] + box.count[axis] - 1;
    elements *= std::min(array.shape[axis], (last / chunk - box.start[axis] / chunk + 1) * chunk);
  }
  return elements;
}

}  // namespace

std::optional<Box> PatchBudget::take(const Operand& a, const Operand& b, std::uint64_t position,
                                     std::uint64_t size) {
  // With a neighbour on each side, a level can stand out and a shift can show.
  for (const std::uint64_t least : {3U, 1U}) {
    Box box = box_around(a.variable.shape, position, size, least);
    const std::uint64_t cost = std::max(decoded_for(box, a.variable), decoded_for(box, b.variable));
    if (cost > left_ || element_count(box.count) > size) continue;
    left_ -= cost;
    return box;
  }
  return std::nullopt;
}

Patch read_patch(const Operand& a, const Operand& b, const Box& box) {
  const std::size_t size = element_count(box.count);
  Patch patch{box, std::vector<double>(size), std::vector<double>(size), std::vector<char>(size)};
  std::size_t done = 0;
  TileReader(std::array{a, b}, false, nullptr).read(box, [&](Blocks blocks, std::size_t count) {
    decode_block(a.variable.encoding, blocks[0], std::span(patch.a).subspan(done, count));
    decode_block(b.variable.encoding, blocks[1], std::span(patch.b).subspan(done, count));
    done += count;
    return true;
  });
  for (std::size_t i = 0; i < size; ++i) {
    if (std::isfinite(patch.a[i] - patch.b[i])) {
      patch.is_valid[i] = 1;
    } else {
      patch.a[i] = patch.b[i] = 0;
    }
  }
  return patch;
}

}  // namespace repdiff
