#include "adapt/fields/plane_view.h"

#include <tbb/task_arena.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "array/buffer.h"
#include "array/views.h"
#include "formats/io/memory_variable.h"
#include "formats/io/stored_array.h"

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

// Without --memory: the largest size of a slab of several planes, and the cache's budget.
constexpr std::uint64_t kSlabBytes = std::uint64_t{64} << 20;

// The values of planes, one after another, as f64.
struct PlaneSequenceReader {
  void operator()(std::uint64_t offset, std::span<std::byte> into) {
    const std::uint64_t each = element_count(planes->front().shape) * sizeof(double);
    while (!into.empty()) {
      if (number != offset / each) values = all_numbers((*planes)[offset / each]);
      number = offset / each;
      const std::size_t size = std::min<std::uint64_t>(into.size(), each - offset % each);
      std::memcpy(into.data(), &values[offset % each / sizeof(double)], size);
      offset += size;
      into = into.subspan(size);
    }
  }

  std::shared_ptr<const std::vector<Variable>> planes;
  // The plane that was read last.
  std::optional<std::uint64_t> number{};
  std::vector<double> values{};
};

// A plane of `shape`, whose elements have `size` bytes, with its points in another order.
ReadBytes realigned(ReadBytes plane, const Shape& shape, std::size_t size, Alignment alignment) {
  if (alignment.is_plain()) return plane;
  const std::uint64_t rows = element_count(shape) / shape.back();
  const std::uint64_t row_size = shape.back() * size;
  return [=](std::uint64_t offset, std::span<std::byte> into) {
    while (!into.empty()) {
      const std::uint64_t row = offset / row_size;
      const std::uint64_t column = offset % row_size;
      const std::uint64_t i = alignment.reverses_rows ? rows - 1 - row : row;
      const std::uint64_t j = (column + alignment.first_column * size) % row_size;
      const std::size_t count =
          std::min<std::uint64_t>(into.size(), row_size - std::max(column, j));
      plane(i * row_size + j, into.first(count));
      offset += count;
      into = into.subspan(count);
    }
  };
}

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
      chunk_(array.chunk_shape) {
  outer_.resize(array.shape.size() - rank);
  chunk_.resize(outer_.size(), 1);
  const std::uint64_t plane_bytes = size_of(array.encoding.type) * element_count(shape_);
  // This must not depend on the memory at hand, since all MPI ranks must agree on a plane's chunk.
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
  Variable plane = array_->with(section_of(*array_, box, outer_.size(), shape_.size()));
  if (!is_shared_ && alignment.is_plain() && shape == shape_) return plane;

  const Shape index = unravel(number, outer_);
  const std::size_t size = size_of(plane.encoding.type);
  const Shape strides = dense_strides(box.count, size);
  std::uint64_t offset = 0;
  for (std::size_t axis = 0; axis < index.size(); ++axis)
    offset += (index[axis] - box.start[axis]) * strides[axis];
  if (shape != shape_) plane.dimensions.clear();
  // The plane is one tile, or else each thread would read all of an uncached plane.
  plane.shape = plane.chunk_shape = shape;
  plane.open = [=, array = array_, cache = is_shared_ ? cache_ : nullptr, stored = shape_] {
    const std::shared_ptr<Slab> slab = cache ? cache->at(*array, box) : std::make_shared<Slab>();
    const ReadBytes read = reader_of(slab->elements(*array, box) + offset, slab);
    return open_flat(realigned(read, stored, size, alignment),
                     {0, dense_strides(shape, size), size});
  };
  return plane;
}

Variable array_of_planes(const Variable& like, std::vector<Variable> planes) {
  const auto all = std::make_shared<const std::vector<Variable>>(std::move(planes));
  Variable array = variable_for(like.name, {Element::number(DType::f64), like.shape},
                                [all] { return PlaneSequenceReader{all}; });
  array.chunk_shape = all->front().shape;
  array.chunk_shape.insert(array.chunk_shape.begin(), like.shape.size() - array.chunk_shape.size(),
                           1);
  array.decode_cost = all->front().decode_cost;
  return array;
}

}  // namespace repdiff
