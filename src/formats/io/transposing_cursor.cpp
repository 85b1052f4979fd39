// A tile is read in slabs, each in the order of the file. A slab is turned to row-major order in
// bands along its first axis, which stay in cache until they are handed out.
#include "formats/io/transposing_cursor.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>

#include "array/buffer.h"
#include "array/gather.h"

namespace repdiff {
namespace {

constexpr std::uint64_t kSlabBytes = std::uint64_t{32} << 20;
constexpr std::uint64_t kBandBytes = std::uint64_t{128} << 10;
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
  const auto copy_part = [=](std::uint64_t first_row, std::uint64_t first_column,
                             std::uint64_t end_row) {
    for (std::uint64_t row = first_row; row < end_row; ++row) {
      for (std::uint64_t column = first_column; column < plane.columns; ++column) {
        std::memcpy(to + row * plane.to_row + column * size,
                    from + row * plane.from_row + column * plane.from_column, size);
      }
    }
  };
  std::uint64_t rows_done = 0;
  if constexpr (!std::is_integral_v<Size>) {
    if (plane.from_row == size) rows_done = plane.rows - plane.rows % kSquare;
    const std::uint64_t columns_done = plane.columns - plane.columns % kSquare;
    for (std::uint64_t column = 0; column < columns_done; column += kSquare) {
      for (std::uint64_t row = 0; row < rows_done; row += kSquare) {
        copy_square<Size::value>(plane, from + row * size + column * plane.from_column,
                                 to + row * plane.to_row + column * size);
      }
    }
    copy_part(0, columns_done, rows_done);
  }
  copy_part(rows_done, 0, plane.rows);
}

class TransposingCursor final : public Cursor {
 public:
  TransposingCursor(ReadBytes read, const FlatLayout& layout)
      : size_(layout.element_size), order_(layout.strides.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, std::greater(),
                             [&](std::size_t axis) { return layout.strides[axis]; });
    stored_ = open_flat(std::move(read), {layout.offset, in_stored_order(layout.strides), size_});
  }

  void load(const Box& tile) override {
    tile_ = tile;
    done_ = rows_left_ = 0;
    band_ = {};
  }

  const void* next(std::size_t count) override {
    const std::span<std::byte> block = block_.take(count * size_);
    for (std::size_t filled = 0; filled < block.size();) {
      if (band_.empty()) turn_band();
      const auto part = band_.first(std::min(band_.size(), block.size() - filled));
      band_ = band_.subspan(part.size());
      if (part.size() == block.size()) return part.data();
      std::memcpy(&block[filled], part.data(), part.size());
      filled += part.size();
    }
    return block.data();
  }

 private:
  Shape in_stored_order(const Shape& by_axis) const {
    Shape ordered;
    for (const std::size_t axis : order_) ordered.push_back(by_axis[axis]);
    return ordered;
  }

  // The largest box that fits, and that continues the tile in row-major order.
  Box next_slab() const {
    Box slab{unravel(done_, tile_.count), tile_.count};
    std::uint64_t room = kSlabBytes / size_;
    for (std::size_t axis = slab.count.size(); axis-- > 0;) {
      slab.count[axis] = std::clamp<std::uint64_t>(room, 1, tile_.count[axis] - slab.start[axis]);
      room = slab.count[axis] == tile_.count[axis] ? room / slab.count[axis] : 0;
      slab.start[axis] += tile_.start[axis];
    }
    return slab;
  }

  void read_slab() {
    const Box slab = next_slab();
    const Box stored{in_stored_order(slab.start), in_stored_order(slab.count)};
    stored_->load(stored);
    slab_ = static_cast<const std::byte*>(stored_->next(element_count(slab.count)));
    done_ += element_count(slab.count);

    const Shape dense = dense_strides(stored.count, size_);
    Shape counts;
    Shape strides;
    for (std::size_t axis = 0; axis < order_.size(); ++axis) {
      if (slab.count[axis] == 1) continue;
      counts.push_back(slab.count[axis]);
      strides.push_back(dense[std::ranges::find(order_, axis) - order_.begin()]);
    }
    counts.resize(std::max<std::size_t>(counts.size(), 2), 1);
    strides.resize(counts.size(), size_);
    rows_left_ = counts.front();
    between_ = Box::whole({counts.begin() + 1, counts.end() - 1});
    between_strides_.assign(strides.begin() + 1, strides.end() - 1);
    plane_ = {0, counts.back(), strides.front(), strides.back(),
              element_count(between_.count) * counts.back() * size_};
  }

  void turn_band() {
    if (rows_left_ == 0) read_slab();
    plane_.rows = std::min(rows_left_, (kBandBytes / plane_.to_row / kSquare + 1) * kSquare);
    band_ = band_buffer_.take(plane_.rows * plane_.to_row);
    RunWalker planes(between_, between_strides_);
    with_element_size(size_, [&](auto size) {
      for (std::uint64_t to = 0; to < plane_.to_row; to += plane_.columns * size)
        copy_plane(plane_, size, slab_ + planes.next(1).offset, &band_[to]);
    });
    rows_left_ -= plane_.rows;
    if (rows_left_ > 0) slab_ += plane_.rows * plane_.from_row;
  }

  std::size_t size_;
  std::vector<std::size_t> order_;  // the axes, slowest in the file first
  std::unique_ptr<Cursor> stored_;

  Box tile_;
  std::uint64_t done_ = 0;

  // The slab is a plane of its first and last axis for each index along the axes between them.
  const std::byte* slab_ = nullptr;
  std::uint64_t rows_left_ = 0;
  Plane plane_{};
  Box between_;
  Shape between_strides_;

  std::span<std::byte> band_;
  Buffer band_buffer_;
  Buffer block_;
};

}  // namespace

std::unique_ptr<Cursor> open_transposed(ReadBytes read, const FlatLayout& layout) {
  return std::make_unique<TransposingCursor>(std::move(read), layout);
}

Shape column_chunk_shape(const Shape& shape, const Shape& strides) {
  constexpr std::uint64_t kRunBytes = 4096;
  Shape chunk_shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    chunk_shape.push_back(std::min(shape[axis], (kRunBytes - 1) / strides[axis] + 1));
  return chunk_shape;
}

}  // namespace repdiff
