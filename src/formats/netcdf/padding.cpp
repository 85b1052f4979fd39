#include "formats/netcdf/padding.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <string_view>

#include "array/buffer.h"

namespace repdiff::netcdf {
namespace {

struct Padding {
  Shape stored_shape;
  DType type;
  // One element, as it would be stored.
  std::array<std::byte, 16> fill{};
  // The string that `fill` points to, if the type is text.
  std::shared_ptr<const std::string> text{};
};

class PaddedCursor final : public Cursor {
 public:
  PaddedCursor(std::unique_ptr<Cursor> inner, Padding padding)
      : inner_(std::move(inner)), padding_(std::move(padding)) {}

  void load(const Box& tile) override {
    tile_ = tile.count;
    Box part = tile;
    for (std::size_t axis = 0; axis < tile_.size(); ++axis) {
      const std::uint64_t length = padding_.stored_shape[axis];
      part.count[axis] = std::min(tile_[axis], length - std::min(length, tile.start[axis]));
    }
    if (element_count(part.count) > 0) inner_->load(part);
    stored_ = part.count;
    position_ = 0;
  }

  const void* next(std::size_t count) override {
    if (stored_ == tile_) return inner_->next(count);
    const std::size_t size = size_of(padding_.type);
    std::byte* block = block_.take(count * size).data();
    texts_.clear();
    for (std::size_t done = 0; done < count;) {
      const Run run = next_run(count - done);
      std::byte* out = block + done * size;
      if (!run.is_stored) {
        for (std::size_t i = 0; i < run.count; ++i)
          std::memcpy(out + i * size, padding_.fill.data(), size);
      } else if (padding_.type == DType::text) {
        copy_texts(run.count, reinterpret_cast<std::string_view*>(out));
      } else {
        std::memcpy(out, inner_->next(run.count), run.count * size);
      }
      done += run.count;
    }
    return block;
  }

  std::optional<std::span<const std::byte>> stored(std::uint64_t piece) override {
    return inner_->stored(piece);
  }

 private:
  struct Run {
    bool is_stored;
    std::size_t count;
  };

  // Elements that are all stored, or all padding.
  Run next_run(std::size_t at_most) {
    bool is_stored = true;
    std::uint64_t length = at_most;
    std::uint64_t stride = 1;
    for (std::size_t axis = tile_.size(); axis-- > 0; stride *= tile_[axis]) {
      if (stored_[axis] == tile_[axis]) continue;
      const std::uint64_t at = position_ % (stride * tile_[axis]);
      const bool inside = at < stride * stored_[axis];
      is_stored = is_stored && inside;
      length = std::min(length, stride * (inside ? stored_[axis] : tile_[axis]) - at);
    }
    position_ += length;
    return {is_stored, length};
  }

  // The inner cursor's text lasts only until its next block.
  void copy_texts(std::size_t count, std::string_view* out) {
    const auto* views = static_cast<const std::string_view*>(inner_->next(count));
    for (std::size_t i = 0; i < count; ++i) out[i] = texts_.emplace_back(views[i]);
  }

  std::unique_ptr<Cursor> inner_;
  Padding padding_;
  // The shapes of the tile and of its stored corner.
  Shape tile_;
  Shape stored_;
  std::uint64_t position_ = 0;
  Buffer block_;
  std::deque<std::string> texts_;
};

}  // namespace

void pad(Variable& variable, const Shape& shape, std::uint64_t fill, std::string fill_text) {
  Padding padding{variable.shape, variable.encoding.type};
  if (padding.type == DType::text) {
    padding.text = std::make_shared<const std::string>(std::move(fill_text));
    const std::string_view view = *padding.text;
    std::memcpy(padding.fill.data(), &view, sizeof(std::string_view));
  } else {
    std::memcpy(padding.fill.data(), &fill, sizeof fill);
    if (variable.encoding.big_endian)
      std::reverse(padding.fill.begin(), padding.fill.begin() + size_of(padding.type));
  }
  if (!variable.storage_key.empty()) {
    variable.storage_key +=
        fmt::format(" stored {} padded with {:x}", shape_text(variable.shape), fill);
  }
  variable.shape = shape;
  variable.open = [open = std::move(variable.open), padding] {
    return std::make_unique<PaddedCursor>(open(), padding);
  };
}

}  // namespace repdiff::netcdf
