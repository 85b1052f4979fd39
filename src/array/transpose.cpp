// A tile is read in slabs, each in the inner array's order. A slab is turned to row-major order in
// bands, which stay in cache until they are handed out.
#include "array/transpose.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>

#include "array/gather.h"
#include "array/view_parts.h"

namespace repdiff {
namespace {

constexpr std::uint64_t kSlabBytes = std::uint64_t{32} << 20;
constexpr std::uint64_t kSquare = 16;

// Some columns of a matrix, wherever each starts, and their place in the dense target.
struct Strip {
  std::array<const std::byte*, kSquare> from{};
  std::byte* to = nullptr;
  std::uint64_t rows = 0;
  // In bytes.
  std::uint64_t from_row = 0;
  std::uint64_t to_row = 0;
};

// Through a small square, so that each cache line is touched once on either side. Strides are often
// powers of two, and lines that were left half done would push each other out of the cache.
template <std::size_t kSize>
void copy_square(const Strip& strip, std::uint64_t first_row) {
  // Four columns at a time, which compilers interleave in vector registers.
  constexpr std::size_t kGroup = 4;
  using Word = std::conditional_t<kSize == 4, std::uint32_t, std::array<std::byte, kSize>>;
  std::array<std::array<Word, kSquare * kGroup>, kSquare / kGroup> square;
  for (std::size_t group = 0; group < square.size(); ++group) {
    for (std::size_t row = 0; row < kSquare; ++row) {
      for (std::size_t i = 0; i < kGroup; ++i) {
        square[group][row * kGroup + i] =
            load_unaligned<Word>(strip.from[group * kGroup + i] + (first_row + row) * kSize);
      }
    }
  }
  const std::uint64_t to_row = strip.to_row;
  std::byte* to = strip.to + first_row * to_row;
  for (std::size_t row = 0; row < kSquare; ++row) {
    for (std::size_t group = 0; group < square.size(); ++group)
      std::memcpy(to + row * to_row + group * kGroup * kSize, &square[group][row * kGroup],
                  kGroup * kSize);
  }
}

template <class Size, class Width>
void copy_strip(const Strip strip, Size size, Width width) {
  std::uint64_t row = 0;
  if constexpr (!std::is_integral_v<Size> && !std::is_integral_v<Width>) {
    for (; strip.from_row == size && row + kSquare <= strip.rows; row += kSquare)
      copy_square<Size::value>(strip, row);
  }
  for (; row < strip.rows; ++row) {
    for (std::size_t i = 0; i < width; ++i)
      std::memcpy(strip.to + row * strip.to_row + i * size, strip.from[i] + row * strip.from_row,
                  size);
  }
}

// `starts` says where in `from` each column starts.
template <class Size>
void copy_matrix(Strip strip, Size size, const std::byte* from, RunWalker& starts,
                 std::uint64_t columns) {
  // So few rows, such as the components of vectors, would not repay setting up a strip.
  constexpr std::uint64_t kFewRows = 4;
  while (columns > 0 && strip.rows <= kFewRows) {
    const RunWalker::Run run = starts.next(std::min(columns, kSquare * kSquare));
    for (std::uint64_t row = 0; row < strip.rows; ++row) {
      gather(from + run.offset + row * strip.from_row, starts.step(), size, run.count,
             strip.to + row * strip.to_row);
    }
    strip.to += run.count * size;
    columns -= run.count;
  }
  while (columns > 0) {
    const std::size_t width = std::min(columns, kSquare);
    for (std::size_t filled = 0; filled < width;) {
      const RunWalker::Run run = starts.next(width - filled);
      for (std::uint64_t i = 0; i < run.count; ++i)
        strip.from[filled++] = from + run.offset + i * starts.step();
    }
    if (width == kSquare) {
      copy_strip(strip, size, std::integral_constant<std::size_t, kSquare>());
    } else {
      copy_strip(strip, size, width);
    }
    strip.to += width * size;
    columns -= width;
  }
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

// Those that are not 1 long.
Axes proper_axes(const Shape& shape) {
  Axes axes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1) axes.push_back(axis);
  }
  return axes;
}

// Carries numbers from the proper axes of one shape to those of another.
class AxisMap {
 public:
  AxisMap(const Shape& from, const Shape& to)
      : from_(proper_axes(from)), to_(proper_axes(to)), rank_(to.size()) {}

  bool fits() const { return from_.size() == to_.size(); }
  Shape operator()(const Shape& by_axis, std::uint64_t elsewhere) const {
    Shape result(rank_, elsewhere);
    for (std::size_t i = 0; i < to_.size(); ++i) result[to_[i]] = by_axis[from_[i]];
    return result;
  }

 private:
  Axes from_;
  Axes to_;
  std::size_t rank_;
};

class UnitAxesCursor final : public Cursor {
 public:
  UnitAxesCursor(std::unique_ptr<Cursor> inner, AxisMap inward)
      : inner_(std::move(inner)), inward_(std::move(inward)) {}

  void load(const Box& tile) override {
    inner_->load({inward_(tile.start, 0), inward_(tile.count, 1)});
  }
  const void* next(std::size_t count) override { return inner_->next(count); }

 private:
  std::unique_ptr<Cursor> inner_;
  AxisMap inward_;
};

}  // namespace

LazyArray with_unit_axes(const LazyArray& array, const Shape& shape) {
  const AxisMap outward(array.shape, shape);
  if (!outward.fits() || outward(array.shape, 1) != shape) {
    throw Error("shapes " + shape_text(array.shape) + " and " + shape_text(shape) +
                " differ by more than axes of length 1");
  }
  LazyArray view = wrapped(array, [inward = AxisMap(shape, array.shape)](
                                      std::unique_ptr<Cursor> inner, ElementType /*type*/) {
    return std::make_unique<UnitAxesCursor>(std::move(inner), inward);
  });
  view.shape = shape;
  view.dimensions.clear();
  if (!array.chunk_shape.empty()) view.chunk_shape = outward(array.chunk_shape, 1);
  return view;
}

LazyArray transposed(const LazyArray& array, const Axes& axes) {
  const Shape shape = permuted(array.shape, axes);
  Axes moved = axes;
  std::erase_if(moved, [&](std::size_t axis) { return array.shape[axis] == 1; });
  if (std::ranges::is_sorted(moved)) {
    LazyArray view = with_unit_axes(array, shape);
    view.dimensions = permuted(array.dimensions, axes);
    return view;
  }
  LazyArray view = wrapped(array, [axes](std::unique_ptr<Cursor> inner, ElementType type) {
    return open_transposed(std::move(inner), axes, type);
  });
  view.shape = shape;
  view.dimensions = permuted(array.dimensions, axes);
  view.is_stream = false;
  if (element_count(shape) == 0) return view;
  // A stream that is read out of order is unpacked first.
  if (array.chunk_shape.empty() || array.is_stream) {
    view.chunk_shape =
        long_run_chunk_shape(array.shape, dense_strides(array.shape, size_of(array.encoding.type)));
    view.decode_cost = 0;
  }
  view.chunk_shape = permuted(view.chunk_shape, axes);
  view.decode_cost += 0.5;
  if (array.locate) {
    view.locate = [locate = array.locate, shape,
                   strides = permuted(dense_strides(array.shape), axes)](std::uint64_t position) {
      const Shape index = unravel(position, shape);
      return locate(
          std::inner_product(index.begin(), index.end(), strides.begin(), std::uint64_t{0}));
    };
  }
  return view;
}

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

  // The rest is a stack of matrices. Their rows go along the source's fastest axis, and their
  // columns along all axes after that.
  const std::size_t axis = fastest_axis(shape, strides);
  const std::uint64_t columns = dense_strides(shape)[axis];
  Strip strip{.to = to,
              .rows = std::exchange(shape[axis], 1),
              .from_row = strides[axis],
              .to_row = columns * element_size};
  RunWalker starts(Box::whole(shape), strides);
  for (std::uint64_t left = element_count(shape); left > 0; left -= columns) {
    with_element_size(element_size,
                      [&](auto size) { copy_matrix(strip, size, from, starts, columns); });
    strip.to += strip.rows * strip.to_row;
  }
}

std::unique_ptr<Cursor> open_transposed(std::unique_ptr<Cursor> inner, const Axes& axes,
                                        ElementType type) {
  if (std::ranges::is_sorted(axes)) return inner;
  return std::make_unique<TransposingCursor>(std::move(inner), axes, type);
}

Shape long_run_chunk_shape(const Shape& shape, const Shape& strides) {
  constexpr std::uint64_t kRunBytes = 8192;
  Shape chunk_shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    chunk_shape.push_back(std::min(shape[axis], (kRunBytes - 1) / strides[axis] + 1));
  return chunk_shape;
}

}  // namespace repdiff
