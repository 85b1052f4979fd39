#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace repdiff {

// Scratch memory that is reused and, unlike a vector, never zeroed.
class Buffer {
 public:
  // Vector code may read or write this many bytes past the end.
  static constexpr std::size_t kSlack = 128;

  // Room for `count` elements, aligned to a cache line. Earlier contents are lost if it has to
  // grow.
  template <class T = std::byte>
  std::span<T> take(std::size_t count) {
    const std::size_t bytes = count * sizeof(T);
    if (!lines_ || bytes > capacity_) {
      lines_.reset();
      lines_ = std::make_unique_for_overwrite<Line[]>((bytes + kSlack) / sizeof(Line) + 1);
      capacity_ = bytes;
    }
    return {reinterpret_cast<T*>(lines_.get()), count};
  }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };
  std::unique_ptr<Line[]> lines_;
  std::size_t capacity_ = 0;
};

}  // namespace repdiff
