// For cursors that put another's elements in a new order, one part of a tile at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>

#include "array/buffer.h"
#include "array/lazy_array.h"

namespace repdiff {

// About this much stays in cache until it is used.
constexpr std::uint64_t kBandBytes = std::uint64_t{128} << 10;

// What it takes to copy an element.
struct ElementType {
  std::size_t size;
  bool is_text = false;

  // How many to read at a time. Strings may be long.
  std::uint64_t band_length() const {
    return is_text ? 256 : std::clamp<std::uint64_t>(kBandBytes / size, 1, Cursor::kMaxBlock);
  }
};

// The largest box of at most `room` elements, but at least one, that continues `box` in row-major
// order after its first `done`.
Box next_part(const Box& box, std::uint64_t done, std::uint64_t room);

// A copy of elements, with the strings that they view.
class Elements {
 public:
  explicit Elements(ElementType type) : type_(type) {}

  // Drops what it held, and gives room for `count` elements.
  std::span<std::byte> reset(std::size_t count);
  // Makes these, if they are text, independent of where they were copied from.
  void keep_texts(std::span<std::byte> elements);
  // All of a box, in row-major order.
  const std::byte* read(Cursor& cursor, const Box& box);

 private:
  ElementType type_;
  Buffer buffer_;
  std::deque<std::string> texts_;
};

// Cuts and joins bands of any length into the blocks that are asked for.
class BandCursor : public Cursor {
 public:
  void load(const Box& tile) final;
  const void* next(std::size_t count) final;

 protected:
  explicit BandCursor(ElementType type) : type_(type), block_(type) {}

  // One or more of the tile's elements after its first `done`, valid until the next call.
  virtual std::span<const std::byte> next_band(const Box& tile, std::uint64_t done) = 0;

  const ElementType type_;

 private:
  Box tile_;
  std::uint64_t done_ = 0;
  std::span<const std::byte> band_;
  Elements block_;
};

}  // namespace repdiff
