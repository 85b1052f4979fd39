#include <fmt/format.h>

#include <algorithm>

#include "array/buffer.h"
#include "formats/vtk/values.h"

namespace repdiff::vtk {
namespace {

constexpr std::uint64_t kCellsPerMark = 1024;

// Stands at one cell of a list.
struct CellWalk {
  Integers list;
  // Where every kCellsPerMark-th cell starts in the connectivity.
  std::shared_ptr<const std::vector<std::uint64_t>> marks;
  std::uint64_t cell = 0;
  Range corners{};

  void enter(std::uint64_t next, std::uint64_t start) {
    const std::int64_t length = list.at(start + next);
    if (length < 0) throw Error("a cell has a negative length");
    cell = next;
    corners = {start, start + static_cast<std::uint64_t>(length)};
  }

  std::int64_t offset(std::uint64_t wanted) {
    const std::uint64_t mark = wanted / kCellsPerMark;
    if (wanted <= cell || mark > cell / kCellsPerMark) enter(mark * kCellsPerMark, (*marks)[mark]);
    while (cell < wanted) enter(cell + 1, corners.end);
    return static_cast<std::int64_t>(corners.end);
  }

  std::int64_t point(std::uint64_t corner) {
    if (corner < corners.start || corner > corners.end || corners.end == 0) {
      const auto mark = std::ranges::upper_bound(*marks, corner) - 1;
      enter(static_cast<std::uint64_t>(mark - marks->begin()) * kCellsPerMark, *mark);
    }
    while (corner >= corners.end) enter(cell + 1, corners.end);
    return list.at(corner + cell + 1);
  }
};

// Value i is open().get(i).
template <class Open, class Get>
Values derived(const Values& from, std::uint64_t count, std::string_view how, Open open, Get get) {
  Values values{.element = Element::number(DType::i64), .count = count, .stored = from.stored};
  values.key = fmt::format("{} from type {}, big-endian {}, {}", how,
                           static_cast<int>(from.element.dtype), from.element.big_endian, from.key);
  values.decode_cost = from.decode_cost + 5;
  values.block_size = from.block_size / from.element.size * 8;
  values.bytes = [open, get] {
    return [source = open(), get](std::uint64_t offset, std::span<std::byte> into) mutable {
      for (std::size_t at = 0; at < into.size(); at += 8) {
        const std::int64_t value = (source.*get)((offset + at) / 8);
        std::memcpy(&into[at], &value, 8);
      }
    };
  };
  return values;
}

}  // namespace

Integers::Integers(const Values& values)
    : element_(values.element), count_(values.count), offset_(values.offset) {
  if (!is_integer(element_.dtype)) throw Error("its cells are not given as integers");
  read_ = values.bytes();
}

std::int64_t Integers::at(std::uint64_t index) {
  constexpr std::uint64_t kBlock = 4096;
  const std::size_t size = element_.size;
  if (index >= count_) throw Error("its cells do not fit their list");
  if (index < held_.start || index >= held_.end) {
    const Range wanted{index, std::min(index + kBlock, count_)};
    held_ = {};
    block_.resize(wanted.size() * size + Buffer::kSlack);
    read_(offset_ + index * size, {block_.data(), wanted.size() * size});
    held_ = wanted;
  }
  const auto word = load_unaligned<std::uint64_t>(&block_[(index - held_.start) * size]);
  const std::size_t spare = 64 - 8 * size;
  const std::uint64_t high = element_.big_endian ? __builtin_bswap64(word) : word << spare;
  return is_signed_integer(element_.dtype) ? static_cast<std::int64_t>(high) >> spare
                                           : static_cast<std::int64_t>(high >> spare);
}

std::pair<Values, Values> split_cell_list(const Values& list, std::uint64_t cells) {
  const auto marks = std::make_shared<std::vector<std::uint64_t>>();
  CellWalk all{Integers(list), marks};
  for (std::uint64_t cell = 0; cell < cells; ++cell) {
    if (cell % kCellsPerMark == 0) marks->push_back(all.corners.end);
    all.enter(cell, all.corners.end);
  }
  if (all.corners.end + cells != list.count) throw Error("its cells do not fit their list");

  const auto open = [list, marks] { return CellWalk{Integers(list), marks}; };
  return {derived(list, all.corners.end, "cell list", open, &CellWalk::point),
          derived(list, cells, "cell list", open, &CellWalk::offset)};
}

Values widened(Values values) {
  if (!is_integer(values.element.dtype) || values.element.dtype == DType::i64) return values;
  return derived(
      values, values.count, "widened", [values] { return Integers(values); }, &Integers::at);
}

}  // namespace repdiff::vtk
