#include "array/views.h"

#include <algorithm>
#include <cstring>
#include <string_view>

#include "array/buffer.h"

namespace repdiff {
namespace {

class RepeatingCursor final : public Cursor {
 public:
  RepeatingCursor(std::unique_ptr<Cursor> one, DType type, bool has_first_axis)
      : one_(std::move(one)), type_(type), has_first_axis_(has_first_axis) {}

  void load(const Box& tile) override {
    Box part = tile;
    part.start.front() = 0;
    part.count.front() = 1;
    if (!has_first_axis_) {
      part.start.erase(part.start.begin());
      part.count.erase(part.count.begin());
    }
    one_->load(part);
    held_.clear();
    at_ = 0;
    if (tile.count.front() > 1) hold(element_count(part.count));
  }

  const void* next(std::size_t count) override {
    if (held_.empty()) return one_->next(count);
    const std::span<std::byte> block = block_.take(count * size_of(type_));
    for (std::size_t done = 0; done < block.size();) {
      const std::size_t bytes = std::min(block.size() - done, held_.size() - at_);
      std::memcpy(&block[done], &held_[at_], bytes);
      done += bytes;
      at_ = (at_ + bytes) % held_.size();
    }
    return block.data();
  }

 private:
  void hold(std::uint64_t count) {
    texts_.clear();
    texts_.reserve(type_ == DType::text ? count : 0);
    for (std::uint64_t left = count; left > 0;) {
      const std::size_t taken = type_ == DType::text ? 1 : std::min<std::uint64_t>(left, kMaxBlock);
      const void* block = one_->next(taken);
      std::string_view kept;
      if (type_ == DType::text) {
        kept = texts_.emplace_back(*static_cast<const std::string_view*>(block));
        block = &kept;
      }
      const auto* bytes = static_cast<const std::byte*>(block);
      held_.insert(held_.end(), bytes, bytes + taken * size_of(type_));
      left -= taken;
    }
    // So that a single value is not copied one at a time.
    constexpr std::size_t kLongRun = 4096;
    for (std::size_t size = held_.size(); size < kLongRun; size *= 2) {
      held_.resize(2 * size);
      std::memcpy(&held_[size], held_.data(), size);
    }
  }

  std::unique_ptr<Cursor> one_;
  DType type_;
  bool has_first_axis_;
  // The part of one slice that the tile repeats, and the strings that it views.
  std::vector<std::byte> held_;
  std::vector<std::string> texts_;
  std::size_t at_ = 0;
  Buffer block_;
};

class SectionCursor final : public Cursor {
 public:
  SectionCursor(std::unique_ptr<Cursor> array, Box section, std::size_t first)
      : array_(std::move(array)), section_(std::move(section)), first_(first) {}

  void load(const Box& tile) override {
    Box box = section_;
    for (std::size_t axis = 0; axis < tile.start.size(); ++axis) {
      box.start[first_ + axis] += tile.start[axis];
      box.count[first_ + axis] = tile.count[axis];
    }
    array_->load(box);
  }
  const void* next(std::size_t count) override { return array_->next(count); }

 private:
  std::unique_ptr<Cursor> array_;
  Box section_;
  std::size_t first_;
};

}  // namespace

LazyArray section_of(const LazyArray& array, const Box& box, std::size_t first, std::size_t rank) {
  LazyArray section = array;
  const auto narrow = [&](auto& axes) {
    if (!axes.empty()) axes = std::vector(&axes[first], &axes[first] + rank);
  };
  section.shape = box.count;
  narrow(section.shape);
  narrow(section.chunk_shape);
  narrow(section.dimensions);
  section.storage_key.clear();
  section.is_stream = false;
  for (auto* open : {&section.open, &section.open_text}) {
    if (!*open) continue;
    *open = [whole = std::move(*open), box, first] {
      return std::make_unique<SectionCursor>(whole(), box, first);
    };
  }
  if (array.locate) {
    section.locate = [locate = array.locate, shape = array.shape, box](std::uint64_t position) {
      return locate(box.position_in(shape, position));
    };
  }
  return section;
}

std::optional<LazyArray> repeated_like(const LazyArray& one, const LazyArray& many) {
  if (many.shape.empty() || many.shape.front() == 0 || one.shape == many.shape) return std::nullopt;
  const bool has_first_axis = one.shape.size() == many.shape.size();
  Shape slice = many.shape;
  slice.front() = 1;
  if (!has_first_axis) slice.erase(slice.begin());
  if (one.shape != slice) return std::nullopt;

  LazyArray repeated = one;
  repeated.shape = many.shape;
  repeated.storage_key.clear();
  if (!has_first_axis && !one.chunk_shape.empty())
    repeated.chunk_shape.insert(repeated.chunk_shape.begin(), 1);
  if (!has_first_axis && !one.dimensions.empty()) {
    repeated.dimensions.insert(repeated.dimensions.begin(),
                               many.dimensions.empty() ? "" : many.dimensions.front());
  }
  const auto repeat = [&](const auto& open, DType type) {
    return [=] { return std::make_unique<RepeatingCursor>(open(), type, has_first_axis); };
  };
  repeated.open = repeat(one.open, one.encoding.type);
  if (one.open_text) repeated.open_text = repeat(one.open_text, DType::text);
  // The slices are B's, so that is where a person looks.
  repeated.locate = many.locate;
  return repeated;
}

}  // namespace repdiff
