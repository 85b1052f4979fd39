#include "formats/fortran/look.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/io/buffer.h"
#include "kernel/decode.h"

namespace repdiff::fortran {
namespace {

constexpr std::size_t kShortBytes = 128;

// As an f32 it is zero, subnormal, or a NaN other than the one that arithmetic yields.
bool is_small(std::int32_t word) { return word > -(1 << 22) && word < 1 << 23; }

bool has_subnormal(const ReadBytes& record, std::size_t size, const Element& given) {
  std::array<std::byte, kShortBytes> bytes{};
  record(0, std::span(bytes).first(size));
  for (std::size_t i = 0; i < size / given.size; ++i) {
    const double value = stored_value(given.dtype, stored_bits(given.encoding(), bytes.data(), i));
    if (value != 0 && std::fabs(value) < power_of_two(least_normal_exponent(given.dtype)))
      return true;
  }
  return false;
}

}  // namespace

Look look_of(const ReadBytes& record, std::uint64_t size, const Element& given) {
  if ((given.dtype != DType::f32 && given.dtype != DType::f64) || size % 4 != 0)
    return Look::values;
  Buffer buffer;
  std::uint32_t any = 0;
  for (std::uint64_t at = 0; at < size;) {
    // Most records are told by their first word.
    const std::uint64_t bytes = std::min(size - at, std::clamp<std::uint64_t>(at, 256, 1 << 17));
    const std::span<std::uint32_t> words = buffer.take<std::uint32_t>(bytes / 4);
    record(at, std::as_writable_bytes(words));
    for (const std::uint32_t word : words) {
      any |= word;
      if (is_small(static_cast<std::int32_t>(given.big_endian ? __builtin_bswap32(word) : word)))
        continue;
      return size <= kShortBytes && has_subnormal(record, size, given) ? Look::mixed : Look::values;
    }
    at += bytes;
  }
  return any != 0 ? Look::integers : Look::zeros;
}

}  // namespace repdiff::fortran
