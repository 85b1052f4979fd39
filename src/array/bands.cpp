#include "array/bands.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <string_view>

namespace repdiff {
namespace {

// Small pages take long to fault in, and to find when they are read at random.
void prefer_huge_pages([[maybe_unused]] std::span<std::byte> memory) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const std::size_t skew = -reinterpret_cast<std::uintptr_t>(memory.data()) % kHugePage;
  if (memory.size() < skew + kHugePage) return;
  madvise(&memory[skew], (memory.size() - skew) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace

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
    std::memcpy(&elements[at], &kept, sizeof(std::string_view));
  }
}

const std::byte* Elements::read(Cursor& cursor, const Box& box) {
  const std::span<std::byte> all = reset(element_count(box.count));
  const std::size_t longest = type_.band_length() * type_.size;
  prefer_huge_pages(all);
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
