#include "formats/exodus/numbering.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <span>

#include "array/decode_block.h"

namespace repdiff::exodus {
namespace {

template <class Stored, class Bits>
void widen(const void* block, bool big_endian, std::span<std::int64_t> numbers) {
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    Bits bits;
    std::memcpy(&bits, static_cast<const std::byte*>(block) + i * sizeof bits, sizeof bits);
    numbers[i] = static_cast<Stored>(big_endian ? byte_swapped(bits) : bits);
  }
}

void read_integers(Cursor& cursor, const Encoding& encoding, std::span<std::int64_t> numbers) {
  const auto decode = encoding.type == DType::i32 ? widen<std::int32_t, std::uint32_t>
                                                  : widen<std::int64_t, std::uint64_t>;
  decode(cursor.next(numbers.size()), encoding.big_endian, numbers);
}

bool are_distinct_and_positive(const std::vector<std::int64_t>& ids) {
  const auto rises = [](const std::vector<std::int64_t>& all) {
    return !all.empty() && all.front() > 0 &&
           std::ranges::adjacent_find(all, std::greater_equal()) == all.end();
  };
  if (rises(ids)) return true;
  std::vector<std::int64_t> sorted = ids;
  std::ranges::sort(sorted);
  return rises(sorted);
}

}  // namespace

class Numbering::IdCursor final : public Cursor {
 public:
  IdCursor(std::shared_ptr<Numbering> numbering, const LazyArray& positions)
      : numbering_(std::move(numbering)),
        positions_(positions.open()),
        encoding_(positions.encoding) {}

  void load(const Box& tile) override {
    numbering_->read();
    positions_->load(tile);
  }

  const void* next(std::size_t count) override {
    block_.resize(count);
    read_integers(*positions_, encoding_, block_);
    const std::vector<std::int64_t>& ids = numbering_->ids_;
    if (ids.empty()) return block_.data();
    const auto size = std::ssize(ids);
    for (std::int64_t& number : block_) {
      if (number <= 0) continue;
      if (number <= size) {
        number = ids[number - 1];
      } else if (__builtin_add_overflow(number - size, numbering_->greatest_, &number)) {
        throw Error("damaged: it refers to a node or element far outside the mesh");
      }
    }
    return block_.data();
  }

 private:
  std::shared_ptr<Numbering> numbering_;
  std::unique_ptr<Cursor> positions_;
  Encoding encoding_;
  std::vector<std::int64_t> block_;
};

Numbering::Numbering(const Variable* map, std::vector<Run> runs) : runs_(std::move(runs)) {
  if (map != nullptr && holds_ids(*map)) map_ = *map;
}

void Numbering::read() {
  const std::lock_guard lock(mutex_);
  if (is_read_) return;
  std::vector<std::int64_t> ids = map_ ? all_ids(*map_) : std::vector<std::int64_t>();
  if (!are_distinct_and_positive(ids)) {
    ids.clear();
    for (const Run& run : runs_) {
      for (std::uint64_t i = 0; i < run.count; ++i)
        ids.push_back(static_cast<std::int64_t>(run.first_id + i));
    }
  }
  if (!ids.empty()) greatest_ = std::ranges::max(ids);
  if (greatest_ != std::ssize(ids) || !std::ranges::is_sorted(ids)) ids_ = std::move(ids);
  is_read_ = true;
}

Variable Numbering::as_ids(const std::shared_ptr<Numbering>& numbering, const Variable& positions) {
  if (!holds_ids(positions) || (!numbering->map_ && numbering->runs_.empty())) return positions;
  Variable ids = positions;
  if (numbering->map_ && numbering->map_->dtype == DType::i64) ids.dtype = DType::i64;
  ids.encoding = {.type = DType::i64};
  ids.storage_key.clear();
  ids.stored_pieces = 0;
  ids.open = [numbering, stored = static_cast<const LazyArray&>(positions)] {
    return std::make_unique<IdCursor>(numbering, stored);
  };
  return ids;
}

bool holds_ids(const Variable& variable) {
  const Encoding& encoding = variable.encoding;
  return variable.error.empty() && !encoding.packed &&
         (encoding.type == DType::i32 || encoding.type == DType::i64);
}

std::vector<std::int64_t> all_ids(const Variable& variable) {
  std::vector<std::int64_t> ids(element_count(variable.shape));
  if (ids.empty()) return ids;
  const std::unique_ptr<Cursor> cursor = variable.open();
  cursor->load(Box::whole(variable.shape));
  for (std::size_t done = 0; done < ids.size(); done += Cursor::kMaxBlock) {
    read_integers(*cursor, variable.encoding,
                  std::span(ids).subspan(done, std::min(ids.size() - done, Cursor::kMaxBlock)));
  }
  return ids;
}

}  // namespace repdiff::exodus
