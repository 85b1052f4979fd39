// A tile is read in slabs, each in the inner array's order. A slab is turned to row-major order in
// bands, which stay in cache until they are handed out.
#include "array/transpose.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "array/gather.h"

namespace repdiff {
namespace {

constexpr std::uint64_t kSlabBytes = std::uint64_t{32} << 20;
constexpr std::uint64_t kSquare = 16;

// Strides are in bytes. Columns are dense in the target.
struct Plane {
  std::uint64_t rows;
  std::uint64_t columns;
  std::uint64_t from_row;
  std::uint64_t from_column;
  std::uint64_t to_row;
};

// Through a small square, so that each cache line is touched once on either side. Strides are often
// powers of two, and lines that were left half done would push each other out of the cache.
template <std::size_t kSize>
void copy_square(const Plane plane, const std::byte* from, std::byte* to) {
  std::array<std::array<std::byte, kSquare * kSize>, kSquare> square;
  for (std::uint64_t column = 0; column < kSquare; ++column) {
    for (std::uint64_t row = 0; row < kSquare; ++row) {
      std::memcpy(&square[row][column * kSize], from + column * plane.from_column + row * kSize,
                  kSize);
    }
  }
  for (std::uint64_t row = 0; row < kSquare; ++row)
    std::memcpy(to + row * plane.to_row, square[row].data(), kSquare * kSize);
}

template <class Size>
void copy_plane(const Plane plane, Size size, const std::byte* from, std::byte* to) {
  const auto copy_strip = [=](std::uint64_t column, auto width) {
    std::uint64_t row = 0;
    const std::byte* source = from + column * plane.from_column;
    std::byte* target = to + column * size;
    if constexpr (!std::is_integral_v<Size> && !std::is_integral_v<decltype(width)>) {
      for (; plane.from_row == size && row + kSquare <= plane.rows; row += kSquare)
        copy_square<Size::value>(plane, source + row * size, target + row * plane.to_row);
    }
    for (; row < plane.rows; ++row) {
      for (std::uint64_t i = 0; i < width; ++i) {
        std::memcpy(target + row * plane.to_row + i * size,
                    source + row * plane.from_row + i * plane.from_column, size);
      }
    }
  };
  std::uint64_t column = 0;
  for (; column + kSquare <= plane.columns; column += kSquare)
    copy_strip(column, std::integral_constant<std::uint64_t, kSquare>());
  if (column < plane.columns) copy_strip(column, plane.columns - column);
}

// Of those longer than 1, the axis whose neighbours lie closest together.
std::size_t fastest_axis(const Shape& shape, const Shape& strides) {
  std::size_t fastest = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && (shape[fastest] == 1 || strides[axis] < strides[fastest]))
      fastest = axis;
  }
  return fastest;
}

class TransposingCursor final : public BandCursor {
 public:
  TransposingCursor(std::unique_ptr<Cursor> inner, const Axes& axes, ElementType type)
      : BandCursor(type), inner_(std::move(inner)), axes_(axes), held_(type) {}

 private:
  void read_slab(const Box& slab) {
    const Axes back = inverse(axes_);
    const Box stored{permuted(slab.start, back), permuted(slab.count, back)};
    elements_ = held_.read(*inner_, stored);
    slab_ = Box::whole(slab.count);
    strides_ = permuted(dense_strides(stored.count, type_.size), axes_);
    // Bands hold whole squares.
    const std::uint64_t least =
        kSquare * dense_strides(slab.count)[fastest_axis(slab.count, strides_)];
    band_room_ = (kBandBytes / type_.size / least + 1) * least;
  }

  std::span<const std::byte> next_band(const Box& tile, std::uint64_t done) override {
    if (done == 0 || done == slab_start_ + element_count(slab_.count)) {
      read_slab(next_part(tile, done, kSlabBytes / type_.size));
      slab_start_ = done;
    }
    const Box part = next_part(slab_, done - slab_start_, band_room_);
    const std::span<std::byte> band = band_.take(element_count(part.count) * type_.size);
    transpose(elements_ + RunWalker(part, strides_).next(1).offset, part.count, strides_,
              type_.size, band.data());
    return band;
  }

  std::unique_ptr<Cursor> inner_;
  Axes axes_;
  Elements held_;
  const std::byte* elements_ = nullptr;
  Box slab_;
  Shape strides_;
  std::uint64_t slab_start_ = 0;
  std::uint64_t band_room_ = 0;
  Buffer band_;
};

}  // namespace

Axes inverse(const Axes& axes) {
  Axes back(axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) back[axes[i]] = i;
  return back;
}

void transpose(const std::byte* from, Shape shape, Shape strides, std::size_t element_size,
               std::byte* to) {
  // Last axes that are in order already move as one element.
  for (; !shape.empty() && (shape.back() == 1 || strides.back() == element_size);
       shape.pop_back(), strides.pop_back())
    element_size *= shape.back();
  if (shape.empty()) return gather(from, element_size, element_size, 1, to);

  // The rest is a plane of the fastest axis on either side, for each index along the others.
  const Shape to_strides = dense_strides(shape, element_size);
  const std::uint64_t columns = std::exchange(shape.back(), 1);
  const std::size_t axis = fastest_axis(shape, strides);
  const Plane plane{std::exchange(shape[axis], 1), columns, strides[axis], strides.back(),
                    to_strides[axis]};
  RunWalker sources(Box::whole(shape), strides);
  RunWalker targets(Box::whole(shape), to_strides);
  with_element_size(element_size, [&](auto size) {
    for (std::uint64_t left = element_count(shape); left > 0; --left)
      copy_plane(plane, size, from + sources.next(1).offset, to + targets.next(1).offset);
  });
}

std::unique_ptr<Cursor> open_transposed(std::unique_ptr<Cursor> inner, const Axes& axes,
                                        ElementType type) {
  if (std::ranges::is_sorted(axes)) return inner;
  return std::make_unique<TransposingCursor>(std::move(inner), axes, type);
}

Shape long_run_chunk_shape(const Shape& shape, const Shape& strides) {
  constexpr std::uint64_t kRunBytes = 4096;
  Shape chunk_shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    chunk_shape.push_back(std::min(shape[axis], (kRunBytes - 1) / strides[axis] + 1));
  return chunk_shape;
}

}  // namespace repdiff
