#include "compare/planes/plane_view.h"

#include <tbb/task_arena.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>

#include "formats/io/buffer.h"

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

class DirectCursor final : public Cursor {
 public:
  DirectCursor(std::unique_ptr<Cursor> array, Box plane)
      : array_(std::move(array)), box_(std::move(plane)) {}

  void load(const Box& tile) override {
    std::ranges::copy_backward(tile.start, box_.start.end());
    std::ranges::copy_backward(tile.count, box_.count.end());
    array_->load(box_);
  }
  const void* next(std::size_t count) override { return array_->next(count); }

 private:
  std::unique_ptr<Cursor> array_;
  Box box_;
};

class SlabCursor final : public Cursor {
 public:
  SlabCursor(std::shared_ptr<Slab> slab, const std::byte* plane, const Shape& shape,
             std::size_t size, const Alignment& alignment)
      : slab_(std::move(slab)),
        plane_(plane),
        size_(size),
        rows_(shape.size() == 1 ? 1 : shape.front()),
        columns_(shape.back()),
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
  std::shared_ptr<Slab> at(const Variable& array, const Box& box) {
    const std::uint64_t bytes = element_count(box.count) * size_of(array.encoding.type);
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = slabs_.try_emplace({&array, box.start});
    if (!is_new) return entry->second;
    entry->second = std::make_shared<Slab>();
    by_age_.emplace_back(entry, bytes);
    bytes_ += bytes;
    // Each thread may be at work on a slab of its own.
    const std::size_t threads = tbb::this_task_arena::max_concurrency();
    for (; bytes_ > kSlabBytes && by_age_.size() > threads + 1; by_age_.pop_front()) {
      slabs_.erase(by_age_.front().first);
      bytes_ -= by_age_.front().second;
    }
    return entry->second;
  }

 private:
  using Slabs = std::map<std::pair<const Variable*, Shape>, std::shared_ptr<Slab>>;

  std::mutex mutex_;
  Slabs slabs_;
  std::deque<std::pair<Slabs::iterator, std::uint64_t>> by_age_;
  std::uint64_t bytes_ = 0;
};

std::shared_ptr<SlabCache> make_slab_cache() { return std::make_shared<SlabCache>(); }

PlaneViews::PlaneViews(const Variable& array, std::size_t rank, std::shared_ptr<SlabCache> cache)
    : array_(std::make_shared<Variable>(array)),
      cache_(std::move(cache)),
      outer_(array.shape),
      slab_(array.grain),
      plane_(array) {
  const std::size_t outer_rank = array.shape.size() - rank;
  outer_.resize(outer_rank);
  slab_.resize(outer_rank, 1);
  const auto drop_outer = [&](auto& axes) {
    if (!axes.empty()) axes.erase(axes.begin(), axes.end() - static_cast<std::ptrdiff_t>(rank));
  };
  drop_outer(plane_.shape);
  drop_outer(plane_.grain);
  drop_outer(plane_.dimensions);
  plane_.storage_key.clear();
  plane_.is_stream = false;

  const std::uint64_t fit = kSlabBytes / size_of(array.encoding.type) / element_count(plane_.shape);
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
    const std::uint64_t grain = array_->grain.empty() ? 1 : array_->grain[axis];
    const std::uint64_t start = box.start[axis] = index[axis] - index[axis] % grain % slab_[axis];
    box.count[axis] = std::min({slab_[axis], grain - start % grain, outer_[axis] - start});
  }
  return box;
}

std::uint64_t PlaneViews::slab_of(std::uint64_t number) const {
  return slab_around(number).position_in(array_->shape, 0) / element_count(plane_.shape);
}

std::uint64_t PlaneViews::shared_bytes() const {
  if (element_count(slab_) == 1) return 0;
  return element_count(array_->shape) * size_of(array_->encoding.type);
}

Variable PlaneViews::plane(std::uint64_t number, const Alignment& alignment) const {
  Variable plane = plane_;
  const Box box = slab_around(number);
  const bool is_shared = element_count(slab_) > 1;
  if (!is_shared && alignment.is_plain()) {
    plane.open = [array = array_, box] {
      return std::make_unique<DirectCursor>(array->open(), box);
    };
    return plane;
  }
  const Shape index = unravel(number, outer_);
  const std::size_t size = size_of(plane.encoding.type);
  const Shape strides = dense_strides(box.count, size);
  std::uint64_t offset = 0;
  for (std::size_t axis = 0; axis < index.size(); ++axis)
    offset += (index[axis] - box.start[axis]) * strides[axis];
  // One tile, or each thread would read a plane that is not shared for itself.
  plane.grain = plane.shape;
  plane.open = [=, array = array_, cache = cache_, shape = plane.shape] {
    const std::shared_ptr<Slab> slab =
        is_shared ? cache->at(*array, box) : std::make_shared<Slab>();
    return std::make_unique<SlabCursor>(slab, slab->elements(*array, box) + offset, shape, size,
                                        alignment);
  };
  return plane;
}

}  // namespace repdiff
