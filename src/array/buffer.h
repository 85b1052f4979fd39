#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>

namespace repdiff {

template <class T>
T load_unaligned(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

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
    if (!memory_ || bytes > capacity_) {
      // Compressed chunks vary a little in size, and each should not need a new buffer.
      capacity_ = memory_ ? bytes + bytes / 8 : bytes;
      memory_.reset();
      // Aligned by hand, because glibc does not reuse the memory of aligned allocations well.
      memory_ = std::make_unique_for_overwrite<std::byte[]>(capacity_ + kSlack + kLine);
    }
    const std::size_t skew = -reinterpret_cast<std::uintptr_t>(memory_.get()) % kLine;
    return {reinterpret_cast<T*>(memory_.get() + skew), count};
  }

 private:
  static constexpr std::size_t kLine = 64;

  std::unique_ptr<std::byte[]> memory_;
  std::size_t capacity_ = 0;
};

}  // namespace repdiff
