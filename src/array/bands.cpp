#include "array/bands.h"

#include <algorithm>
#include <cstring>
#include <string_view>

namespace repdiff {

Box next_part(const Box& box, std::uint64_t done, std::uint64_t room) {
  Box part{unravel(done, box.count), box.count};
  for (std::size_t axis = part.count.size(); axis-- > 0;) {
    part.count[axis] = std::clamp<std::uint64_t>(room, 1, box.count[axis] - part.start[axis]);
    room = part.count[axis] == box.count[axis] ? room / part.count[axis] : 0;
    part.start[axis] += box.start[axis];
  }
  return part;
}

std::span<std::byte> Elements::reset(std::size_t count) {
  texts_.clear();
  return buffer_.take(count * type_.size);
}

void Elements::keep_texts(std::span<std::byte> elements) {
  for (std::size_t at = 0; type_.is_text && at < elements.size(); at += type_.size) {
    const std::string_view kept =
        texts_.emplace_back(load_unaligned<std::string_view>(&elements[at]));
    std::memcpy(&elements[at], &kept, sizeof kept);
  }
}

const std::byte* Elements::read(Cursor& cursor, const Box& box) {
  const std::span<std::byte> all = reset(element_count(box.count));
  const std::size_t longest =
      std::clamp<std::size_t>(kBandBytes / type_.size, 1, Cursor::kMaxBlock) * type_.size;
  cursor.load(box);
  for (std::size_t at = 0; at < all.size(); at += longest) {
    const std::span<std::byte> block = all.subspan(at, std::min(longest, all.size() - at));
    std::memcpy(block.data(), cursor.next(block.size() / type_.size), block.size());
    keep_texts(block);
  }
  return all.data();
}

void BandCursor::load(const Box& tile) {
  tile_ = tile;
  done_ = 0;
  band_ = {};
}

const void* BandCursor::next(std::size_t count) {
  const std::span<std::byte> block = block_.reset(count);
  for (std::size_t filled = 0; filled < block.size();) {
    if (band_.empty()) {
      band_ = next_band(tile_, done_);
      done_ += band_.size() / type_.size;
    }
    const auto part = band_.first(std::min(band_.size(), block.size() - filled));
    band_ = band_.subspan(part.size());
    if (part.size() == block.size()) return part.data();
    std::memcpy(&block[filled], part.data(), part.size());
    block_.keep_texts(block.subspan(filled, part.size()));
    filled += part.size();
  }
  return block.data();
}

}  // namespace repdiff
