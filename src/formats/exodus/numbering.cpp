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
    numbering_->read_map();
    positions_->load(tile);
  }

  const void* next(std::size_t count) override {
    block_.resize(count);
    read_integers(*positions_, encoding_, block_);
    if (numbering_->ids_.empty() && numbering_->ends_.empty()) return block_.data();
    for (std::int64_t& number : block_) number = numbering_->id_at(number);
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
  for (const Run& run : runs_) ends_.push_back((ends_.empty() ? 0 : ends_.back()) + run.count);
}

void Numbering::read_map() {
  const std::lock_guard lock(mutex_);
  if (is_read_ || !map_) return;
  std::vector<std::int64_t> ids = all_ids(*map_);
  if (are_distinct_and_positive(ids)) {
    ends_.clear();
    greatest_ = std::ranges::max(ids);
    if (greatest_ != std::ssize(ids) || !std::ranges::is_sorted(ids)) ids_ = std::move(ids);
  }
  is_read_ = true;
}

std::int64_t Numbering::id_at(std::int64_t position) const {
  if (position <= 0) return position;
  if (position <= std::ssize(ids_)) return ids_[position - 1];
  if (!ids_.empty()) {
    if (__builtin_add_overflow(position - std::ssize(ids_), greatest_, &position))
      throw Error("damaged: it refers to a node or element far outside the mesh");
    return position;
  }
  const auto end = std::ranges::lower_bound(ends_, static_cast<std::uint64_t>(position));
  if (end == ends_.end()) return position;
  const Run& run = runs_[end - ends_.begin()];
  return static_cast<std::int64_t>(run.first_id + run.count - 1 - (*end - position));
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
