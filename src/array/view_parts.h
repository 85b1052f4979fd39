// What views are built from.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "array/bands.h"

namespace repdiff {

// `array` as read through wrap(cursor, ElementType), both as values and as text.
template <class Wrap>
LazyArray wrapped(const LazyArray& array, const Wrap& wrap) {
  LazyArray view = array;
  view.storage_key.clear();
  view.stored_pieces = 0;
  const auto through = [&](const auto& open, DType type) {
    return [open, type, wrap] {
      return wrap(open(), ElementType{size_of(type), type == DType::text});
    };
  };
  view.open = through(array.open, array.encoding.type);
  if (array.open_text) view.open_text = through(array.open_text, DType::text);
  return view;
}

// The one copy of a whole array that all threads use. It lasts as long as a BoxCache holds it.
struct SharedCopy {
  explicit SharedCopy(Shape whole) : shape(std::move(whole)) {}

  const Shape shape;
  std::mutex mutex;
  // Of the values, and of their text.
  std::weak_ptr<const std::byte> elements[2];
};

// Holds the box of an array that was last asked for.
class BoxCache {
 public:
  BoxCache(std::unique_ptr<Cursor> cursor, ElementType type, std::shared_ptr<SharedCopy> shared)
      : cursor_(std::move(cursor)), type_(type), shared_(std::move(shared)), own_(type) {}

  // In row-major order, and valid until another box is asked for.
  const std::byte* get(const Box& box) {
    if (box.count == shared_->shape) return whole();
    if (part_ == nullptr || box.start != box_.start || box.count != box_.count) {
      part_ = nullptr;
      box_ = box;
      part_ = own_.read(*cursor_, box);
    }
    return part_;
  }

 private:
  const std::byte* whole() {
    if (whole_) return whole_.get();
    const std::lock_guard lock(shared_->mutex);
    std::weak_ptr<const std::byte>& known = shared_->elements[type_.is_text ? 1 : 0];
    whole_ = known.lock();
    if (!whole_) {
      const auto copy = std::make_shared<Elements>(type_);
      known = whole_ = {copy, copy->read(*cursor_, Box::whole(shared_->shape))};
    }
    return whole_.get();
  }

  std::unique_ptr<Cursor> cursor_;
  ElementType type_;
  std::shared_ptr<SharedCopy> shared_;
  std::shared_ptr<const std::byte> whole_;
  Elements own_;
  Box box_;
  const std::byte* part_ = nullptr;
};

}  // namespace repdiff
