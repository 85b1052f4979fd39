// A column is all that lies along the axis, and a row what follows one index of it. Long rows are
// read one by one. Otherwise some columns are held, a panel, and rows are gathered from memory.
#include "array/take.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "array/gather.h"
#include "array/view_parts.h"

namespace repdiff {
namespace {

using Indices = std::shared_ptr<const std::vector<std::uint64_t>>;

// In elements, so that two sides of different types ask for the same tiles.
constexpr std::uint64_t kPanelElements = std::uint64_t{1} << 24;
// The components of a vector stay together, however long the columns.
constexpr std::uint64_t kShortRow = 4;
// A read costs as much as copying this many elements.
constexpr std::uint64_t kLongRow = 1024;

std::uint64_t row_length(const Shape& shape, std::size_t axis) {
  return dense_strides(shape)[axis];
}

class RowCursor final : public BandCursor {
 public:
  RowCursor(std::unique_ptr<Cursor> inner, ElementType type, std::size_t axis, Indices indices)
      : BandCursor(type), inner_(std::move(inner)), axis_(axis), indices_(std::move(indices)) {}

 private:
  std::span<const std::byte> next_band(const Box& tile, std::uint64_t done) override {
    if (done == 0) length_ = row_length(tile.count, axis_);
    if (done % length_ == 0) {
      Box row = next_part(tile, done, length_);
      row.start[axis_] = (*indices_)[row.start[axis_]];
      inner_->load(row);
    }
    const std::size_t count = std::min(length_ - done % length_, type_.band_length());
    return {static_cast<const std::byte*>(inner_->next(count)), count * type_.size};
  }

  std::unique_ptr<Cursor> inner_;
  std::size_t axis_;
  Indices indices_;
  std::uint64_t length_ = 0;
};

template <class Size>
void gather_rows(std::span<const std::byte> from, std::span<const std::uint64_t> rows, Size size,
                 std::byte* to, std::size_t to_step) {
  // Where nearly every row misses the cache, many should be on their way at once.
  constexpr std::size_t kCacheBytes = std::size_t{16} << 20;
  constexpr std::size_t kAhead = 96;
  const auto copy = [&](std::size_t i) {
    std::memcpy(to + i * to_step, &from[rows[i] * size], size);
  };
  std::size_t i = 0;
  for (; from.size() > kCacheBytes && i + kAhead < rows.size(); ++i) {
    __builtin_prefetch(&from[rows[i + kAhead] * size]);
    copy(i);
  }
  for (; i < rows.size(); ++i) copy(i);
}

class PanelCursor final : public BandCursor {
 public:
  PanelCursor(BoxCache panels, ElementType type, std::size_t axis, Indices indices,
              std::uint64_t most_columns)
      : BandCursor(type),
        panels_(std::move(panels)),
        axis_(axis),
        indices_(std::move(indices)),
        most_columns_(most_columns),
        band_(type) {}

 private:
  // Holds the panel that has this one of the tile's columns.
  void hold(const Box& tile, std::uint64_t column) {
    if (column >= first_column_ && column < end_column_) return;
    Box columns = tile;
    columns.count[axis_] = 1;
    Box panel = next_part(columns, column, most_columns_);
    first_column_ = column;
    end_column_ = column + element_count(panel.count);
    panel.start[axis_] = 0;
    panel.count[axis_] = indices_->size();
    panel_ = panels_.get(panel);
  }

  // Those rows of the columns from `first`. Only a tile of many chunks has rows wider than a panel.
  void fill(const Box& tile, std::uint64_t first, std::span<const std::uint64_t> rows,
            std::byte* to) {
    const std::size_t row_bytes = length_ * type_.size;
    for (std::uint64_t column = first; column < first + length_; column = end_column_) {
      hold(tile, column);
      const std::size_t bytes = (std::min(end_column_, first + length_) - column) * type_.size;
      const std::span from(panel_ + (column - first_column_) * indices_->size() * type_.size,
                           indices_->size() * bytes);
      with_element_size(bytes, [&](auto size) { gather_rows(from, rows, size, to, row_bytes); });
      for (std::size_t i = 0; type_.is_text && i < rows.size(); ++i)
        band_.keep_texts({to + i * row_bytes, bytes});
      to += bytes;
    }
  }

  std::span<const std::byte> next_band(const Box& tile, std::uint64_t done) override {
    if (done == 0) {
      length_ = row_length(tile.count, axis_);
      end_column_ = 0;
    }
    if (element_count(tile.count) == 1) {
      // One value, for showing, is not worth reading a column for.
      Box one = tile;
      one.start[axis_] = (*indices_)[one.start[axis_]];
      return {panels_.get(one), type_.size};
    }
    // A band of such wide rows reads all of its panels again, so it is as large as they are.
    const std::uint64_t room = length_ > most_columns_ ? kPanelElements : type_.band_length();
    const std::uint64_t count = std::min(std::max<std::uint64_t>(room / length_, 1) * length_,
                                         element_count(tile.count) - done);
    const std::span<std::byte> band = band_.reset(count);
    const auto wanted = std::span(*indices_).subspan(tile.start[axis_], tile.count[axis_]);
    for (std::uint64_t filled = 0; filled < count;) {
      const std::uint64_t row = (done + filled) / length_;
      const auto rest = wanted.subspan(row % wanted.size());
      const auto rows =
          rest.first(std::min<std::uint64_t>(rest.size(), (count - filled) / length_));
      fill(tile, row / wanted.size() * length_, rows, &band[filled * type_.size]);
      filled += rows.size() * length_;
    }
    return band;
  }

  BoxCache panels_;
  std::size_t axis_;
  Indices indices_;
  std::uint64_t most_columns_;
  std::uint64_t length_ = 0;
  // Of the tile's columns, in row-major order, those that the panel has.
  std::uint64_t first_column_ = 0;
  std::uint64_t end_column_ = 0;
  const std::byte* panel_ = nullptr;
  Elements band_;
};

// Whole rows and whole chunks, as far as `most_columns` allows.
Shape panel_shape(const Shape& shape, std::size_t axis, const Shape& chunk_shape,
                  std::uint64_t most_columns) {
  Shape panel(shape.size(), 1);
  panel[axis] = shape[axis];
  for (std::size_t other = shape.size(); other-- > 0;) {
    if (other == axis) continue;
    const std::uint64_t wanted = !chunk_shape.empty() ? std::min(chunk_shape[other], shape[other])
                                 : other > axis       ? shape[other]
                                                      : 1;
    // Equal parts, rather than a sliver at the end.
    const std::uint64_t parts = (wanted + most_columns - 1) / most_columns;
    panel[other] = (wanted + parts - 1) / parts;
    most_columns /= panel[other];
  }
  return panel;
}

}  // namespace

LazyArray take(const LazyArray& array, std::size_t axis, Indices indices) {
  const Shape& shape = array.shape;
  if (element_count(shape) == 0 || std::ranges::is_sorted(*indices)) return array;
  const std::uint64_t length = row_length(shape, axis);
  const std::uint64_t most_columns =
      std::max(kPanelElements / shape[axis], length <= kShortRow ? length : 1);
  // A stream that is read out of order is unpacked first.
  const Shape chunk_shape = array.is_stream ? Shape() : array.chunk_shape;
  const Shape panel = panel_shape(shape, axis, chunk_shape, most_columns);

  // Each panel of a flat array passes over the whole of its rows.
  const bool by_row = chunk_shape.empty()
                          ? length / row_length(panel, axis) >= kLongRow / length
                          : element_count(chunk_shape) == row_length(chunk_shape, axis);
  const auto shared = std::make_shared<SharedCopy>(shape);
  LazyArray view = wrapped(
      array, [=](std::unique_ptr<Cursor> inner, ElementType type) -> std::unique_ptr<Cursor> {
        if (by_row) return std::make_unique<RowCursor>(std::move(inner), type, axis, indices);
        return std::make_unique<PanelCursor>(BoxCache(std::move(inner), type, shared), type, axis,
                                             indices, most_columns);
      });
  view.is_stream = false;
  view.chunk_shape = by_row ? chunk_shape : panel;
  // Threads share a panel that is the whole array, so tiles may cut it.
  if (!by_row && panel == shape) view.chunk_shape[axis] = 1;
  view.decode_cost += 2;
  if (array.locate) {
    view.locate = [locate = array.locate, indices = std::move(indices),
                   length](std::uint64_t position) {
      const std::uint64_t index = position / length % indices->size();
      return locate(position + ((*indices)[index] - index) * length);
    };
  }
  return view;
}

}  // namespace repdiff
