#include "compare/planes/plane_view.h"

#include <tbb/task_arena.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "compare/match/views.h"
#include "formats/io/buffer.h"
#include "formats/io/memory_variable.h"

namespace repdiff {

// A box of an array, read by the first thread that asks for it.
class Slab {
 public:
  const std::byte* elements(const Variable& array, const Box& box) {
    const std::lock_guard lock(mutex_);
    if (elements_ != nullptr) return elements_;
    const std::size_t size = size_of(array.encoding.type);
    const std::uint64_t count = element_count(box.count);
    std::byte* into = buffer_.take(count * size).data();
    const std::unique_ptr<Cursor> cursor = array.open();
    cursor->load(box);
    for (std::uint64_t done = 0; done < count; done += Cursor::kMaxBlock) {
      const std::size_t block = std::min<std::uint64_t>(count - done, Cursor::kMaxBlock);
      std::memcpy(into + done * size, cursor->next(block), block * size);
    }
    return elements_ = into;
  }

 private:
  std::mutex mutex_;
  Buffer buffer_;
  const std::byte* elements_ = nullptr;
};

namespace {

// By default, the most that a slab of several planes takes, and the least that a cache holds.
constexpr std::uint64_t kSlabBytes = std::uint64_t{64} << 20;

class StackCursor final : public Cursor {
 public:
  StackCursor(std::shared_ptr<const std::vector<Variable>> planes, Shape shape)
      : planes_(std::move(planes)), shape_(std::move(shape)) {}

  void load(const Box& tile) override {
    const Shape& each = planes_->front().shape;
    const auto last = [&](const Shape& axes) {
      return Shape(axes.end() - std::ssize(each), axes.end());
    };
    const Box within{last(tile.start), last(tile.count)};
    const std::uint64_t points = element_count(within.count);
    held_.clear();
    held_.reserve(element_count(tile.count));
    taken_ = 0;
    while (held_.size() < element_count(tile.count)) {
      const std::vector<double> plane =
          all_numbers((*planes_)[tile.position_in(shape_, held_.size()) / element_count(each)]);
      RunWalker runs(within, dense_strides(each));
      for (std::uint64_t left = points; left > 0;) {
        const RunWalker::Run run = runs.next(runs.step() == 1 ? left : 1);
        held_.insert(held_.end(), &plane[run.offset], &plane[run.offset] + run.count);
        left -= run.count;
      }
    }
  }
  const void* next(std::size_t count) override {
    return &held_[std::exchange(taken_, taken_ + count)];
  }

 private:
  std::shared_ptr<const std::vector<Variable>> planes_;
  Shape shape_;
  std::vector<double> held_;
  std::size_t taken_ = 0;
};

class SlabCursor final : public Cursor {
 public:
  SlabCursor(std::shared_ptr<Slab> slab, const std::byte* plane, const Shape& stored,
             const Shape& shape, std::size_t size, const Alignment& alignment)
      : slab_(std::move(slab)),
        plane_(plane),
        size_(size),
        rows_(element_count(stored) / stored.back()),
        columns_(stored.back()),
        strides_(dense_strides(shape)),
        alignment_(alignment) {}

  void load(const Box& tile) override { runs_ = RunWalker(tile, strides_); }

  const void* next(std::size_t count) override {
    std::byte* block = block_.take(count * size_).data();
    for (std::size_t done = 0; done < count;) {
      const RunWalker::Run run = runs_.next(runs_.step() == 1 ? count - done : 1);
      if (run.count == count && alignment_.is_plain()) return plane_ + run.offset * size_;
      copy(run, block + done * size_);
      done += run.count;
    }
    return block;
  }

 private:
  void copy(RunWalker::Run run, std::byte* into) const {
    while (run.count > 0) {
      const std::uint64_t row = run.offset / columns_;
      const std::uint64_t column = run.offset % columns_;
      const std::uint64_t i = alignment_.reverses_rows ? rows_ - 1 - row : row;
      const std::uint64_t j = (column + alignment_.first_column) % columns_;
      const std::uint64_t count = std::min(run.count, columns_ - std::max(column, j));
      std::memcpy(into, plane_ + (i * columns_ + j) * size_, count * size_);
      into += count * size_;
      run = {run.offset + count, run.count - count};
    }
  }

  std::shared_ptr<Slab> slab_;
  const std::byte* plane_;
  std::size_t size_;
  std::uint64_t rows_;
  std::uint64_t columns_;
  Shape strides_;
  Alignment alignment_;
  RunWalker runs_;
  Buffer block_;
};

}  // namespace

class SlabCache {
 public:
  explicit SlabCache(std::uint64_t memory) : memory_(memory) {}

  std::uint64_t slab_bytes() const { return memory_ > 0 ? memory_ / least_slabs() : kSlabBytes; }

  std::shared_ptr<Slab> at(const Variable& array, const Box& box) {
    const std::uint64_t bytes = element_count(box.count) * size_of(array.encoding.type);
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = slabs_.try_emplace({&array, box.start});
    if (!is_new) return entry->second;
    entry->second = std::make_shared<Slab>();
    by_age_.emplace_back(entry, bytes);
    bytes_ += bytes;
    const std::uint64_t limit = memory_ > 0 ? memory_ : kSlabBytes;
    for (; bytes_ > limit && by_age_.size() > least_slabs(); by_age_.pop_front()) {
      slabs_.erase(by_age_.front().first);
      bytes_ -= by_age_.front().second;
    }
    return entry->second;
  }

 private:
  using Slabs = std::map<std::pair<const Variable*, Shape>, std::shared_ptr<Slab>>;

  // Each thread may be at work on a slab of its own.
  static std::size_t least_slabs() { return tbb::this_task_arena::max_concurrency() + 1; }

  std::uint64_t memory_;
  std::mutex mutex_;
  Slabs slabs_;
  std::deque<std::pair<Slabs::iterator, std::uint64_t>> by_age_;
  std::uint64_t bytes_ = 0;
};

std::shared_ptr<SlabCache> make_slab_cache(std::uint64_t memory) {
  return std::make_shared<SlabCache>(memory);
}

PlaneViews::PlaneViews(const Variable& array, std::size_t rank, std::shared_ptr<SlabCache> cache)
    : array_(std::make_shared<Variable>(array)),
      cache_(std::move(cache)),
      shape_(array.shape.end() - static_cast<std::ptrdiff_t>(rank), array.shape.end()),
      outer_(array.shape),
      chunk_(array.grain) {
  outer_.resize(array.shape.size() - rank);
  chunk_.resize(outer_.size(), 1);
  const std::uint64_t plane_bytes = size_of(array.encoding.type) * element_count(shape_);
  // Not by the memory at hand, since the processes of a team must agree on a plane's grain.
  is_shared_ = element_count(chunk_) > 1 && 2 * plane_bytes <= kSlabBytes;

  const std::uint64_t fit = is_shared_ ? cache_->slab_bytes() / plane_bytes : 1;
  slab_ = chunk_;
  for (std::uint64_t& extent : slab_) {
    const std::uint64_t most = std::max<std::uint64_t>(fit / (element_count(slab_) / extent), 1);
    const std::uint64_t parts = (extent + most - 1) / most;
    extent = (extent + parts - 1) / parts;
  }
}

Box PlaneViews::slab_around(std::uint64_t number) const {
  Box box = Box::whole(array_->shape);
  const Shape index = unravel(number, outer_);
  for (std::size_t axis = 0; axis < outer_.size(); ++axis) {
    // Slabs start anew with each chunk.
    const std::uint64_t chunk = chunk_[axis];
    const std::uint64_t start = box.start[axis] = index[axis] - index[axis] % chunk % slab_[axis];
    box.count[axis] = std::min({slab_[axis], chunk - start % chunk, outer_[axis] - start});
  }
  return box;
}

std::optional<std::uint64_t> PlaneViews::chunk_of(std::uint64_t number) const {
  if (!is_shared_) return std::nullopt;
  Box chunk{unravel(number, outer_), chunk_};
  for (std::size_t axis = 0; axis < outer_.size(); ++axis)
    chunk.start[axis] -= chunk.start[axis] % chunk_[axis];
  return chunk.position_in(outer_, 0);
}

Variable PlaneViews::plane(std::uint64_t number, const Alignment& alignment,
                           const Shape& shape) const {
  const Box box = slab_around(number);
  Variable plane = section_of(array_, box, outer_.size(), shape_.size());
  if (!is_shared_ && alignment.is_plain() && shape == shape_) return plane;

  const Shape index = unravel(number, outer_);
  const std::size_t size = size_of(plane.encoding.type);
  const Shape strides = dense_strides(box.count, size);
  std::uint64_t offset = 0;
  for (std::size_t axis = 0; axis < index.size(); ++axis)
    offset += (index[axis] - box.start[axis]) * strides[axis];
  if (shape != shape_) plane.dimensions.clear();
  // One tile, or each thread would read a plane that is not shared for itself.
  plane.shape = plane.grain = shape;
  plane.open = [=, array = array_, cache = is_shared_ ? cache_ : nullptr, stored = shape_] {
    const std::shared_ptr<Slab> slab = cache ? cache->at(*array, box) : std::make_shared<Slab>();
    return std::make_unique<SlabCursor>(slab, slab->elements(*array, box) + offset, stored, shape,
                                        size, alignment);
  };
  return plane;
}

Variable stacked(const Variable& like, std::vector<Variable> planes) {
  Variable stack;
  stack.name = like.name;
  stack.shape = like.shape;
  stack.grain = planes.front().shape;
  stack.grain.insert(stack.grain.begin(), like.shape.size() - stack.grain.size(), 1);
  stack.decode_cost = planes.front().decode_cost;
  stack.open = [all = std::make_shared<const std::vector<Variable>>(std::move(planes)),
                shape = like.shape] { return std::make_unique<StackCursor>(all, shape); };
  return stack;
}

}  // namespace repdiff
