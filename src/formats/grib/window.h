// Buffered reading of one byte range of a file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "array/buffer.h"
#include "formats/io/input_file.h"

namespace repdiff::grib {

struct ByteRange {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  std::uint64_t end() const { return offset + size; }
  // All but the first `count` bytes, which it must have.
  ByteRange after(std::uint64_t count) const { return {offset + count, size - count}; }
  bool operator==(const ByteRange&) const = default;
};

class Window {
 public:
  static constexpr std::size_t kForHeaders = std::size_t{1} << 13;
  static constexpr std::size_t kForData = std::size_t{1} << 16;

  Window(const InputFile& file, ByteRange range, std::size_t read_ahead = kForData)
      : file_(file), range_(range), read_ahead_(read_ahead) {}

  std::uint64_t size() const { return range_.size; }

  // `offset` counts from the start of the range; leaving it throws Error. The bytes are valid until
  // the next call, and Buffer::kSlack more may be loaded after them.
  std::string_view view(std::uint64_t offset, std::size_t count) {
    if (offset < start_ || offset + count > start_ + held_.size()) refill(offset, count);
    return {held_.data() + (offset - start_), count};
  }
  // Returns fewer bytes at the end of the range.
  std::string_view view_some(std::uint64_t offset, std::size_t count);

 private:
  void refill(std::uint64_t offset, std::size_t count);

  const InputFile& file_;
  ByteRange range_;
  std::size_t read_ahead_;
  Buffer buffer_;
  std::uint64_t start_ = UINT64_MAX;
  std::string_view held_;
};

[[noreturn]] void throw_data_too_short();

}  // namespace repdiff::grib
