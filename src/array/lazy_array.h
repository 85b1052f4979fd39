// An array that is read on demand, block by block, from any thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/box.h"
#include "model/encoding.h"

namespace repdiff {

// One thread's view of one array. Any number may be open at once. Failures throw Error.
class Cursor {
 public:
  // Callers take at most this many elements at a time, so that they stay in cache.
  static constexpr std::size_t kMaxBlock = 32768;

  virtual ~Cursor() = default;

  // Starts on a tile, which is any non-empty box inside the array. Tiles usually, but not
  // always, consist of whole chunks; they come in any order, and one may be left unfinished.
  virtual void load(const Box& tile) = 0;

  // The tile's next `count` elements in row-major order, as the array's Encoding describes them;
  // std::string_view for text. They need no alignment and stay valid until the next call.
  virtual const void* next(std::size_t count) = 0;

  // One of the array's `stored_pieces`, undecoded and valid until the next call; nothing if only
  // decoding can tell what it holds.
  virtual std::optional<std::span<const std::byte>> stored(std::uint64_t /*piece*/) {
    return std::nullopt;
  }
};

// Its values never change. A copy is cheap, and keeps alive whatever it reads from.
struct LazyArray {
  // The type that the values are reported and judged as. With a step it is f64. It is
  // `encoding.type` unless the elements are packed or were widened on the way.
  DType dtype = DType::f64;
  // The distance between neighbouring packed values; 0 if there is none.
  double step = 0;
  Shape shape;
  // One per axis, or none.
  std::vector<std::string> dimensions;
  Encoding encoding;

  // The smallest box that can be decoded on its own, tiled from the origin. Empty if any box can.
  Shape chunk_shape;
  // Roughly the nanoseconds that it takes to decode one element of a chunk.
  double decode_cost = 0;
  // Its one chunk is a stream, which takes no memory if read in order. Other tiles work too, but
  // then it is unpacked first.
  bool is_stream = false;
  // Whether a cursor has a whole chunk in memory even if it reads that once and in order.
  bool holds_chunks = true;
  // Arrays that share chunks are best read in this order.
  std::uint64_t read_order = 0;
  // Two arrays of one shape, encoding and storage key hold the same values if their stored pieces
  // are equal, so that nothing needs decoding. Empty where decoding is as cheap as reading.
  std::string storage_key;
  std::uint64_t stored_pieces = 0;

  // Thread-safe and cheap.
  std::function<std::unique_ptr<Cursor>()> open;
  // For a textual array, which was parsed from text: its elements as they were printed. Else null.
  std::function<std::unique_ptr<Cursor>()> open_text;
  // Where a person finds the value at a position, such as "line 17". May be null.
  std::function<std::string(std::uint64_t)> locate;
};

}  // namespace repdiff
