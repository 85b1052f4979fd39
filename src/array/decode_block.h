// The physical values of a block of elements, in loops that a compiler can vectorise.
#pragma once

#include <cstring>
#include <limits>
#include <span>

#include "kernel/decode.h"
#include "kernel/wide.h"

namespace repdiff {

template <class Bits>
Bits byte_swapped(Bits bits) {
  if constexpr (sizeof(Bits) == 2) return __builtin_bswap16(bits);
  if constexpr (sizeof(Bits) == 4) return __builtin_bswap32(bits);
  if constexpr (sizeof(Bits) == 8) return __builtin_bswap64(bits);
  return bits;
}

struct Bfloat {
  std::uint16_t bits;

  template <class Float>
  explicit operator Float() const {
    return bits_as<float>(std::uint32_t{bits} << 16);
  }
};

template <class Stored, class Bits, class Float>
void decode_block_of(const Encoding& encoding, const void* block, std::span<Float> values,
                     Float masked) {
  const auto bits_at = [block](std::size_t i) {
    Bits bits;
    std::memcpy(&bits, static_cast<const std::byte*>(block) + i * sizeof bits, sizeof bits);
    return bits;
  };
  const auto convert = [&](auto in_host_order) {
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = static_cast<Float>(bits_as<Stored>(in_host_order(bits_at(i))));
  };
  if (encoding.big_endian) {
    convert([](Bits bits) { return byte_swapped(bits); });
  } else {
    convert([](Bits bits) { return bits; });
  }
  if (const Packing packing = encoding.packing; encoding.packed) {
    for (Float& value : values) value = static_cast<Float>(unpacked(packing, value));
  }
  for (int n = 0; n < encoding.missing_count; ++n) {
    const auto own = static_cast<Bits>(encoding.missing[n]);
    const Bits missing = encoding.big_endian ? byte_swapped(own) : own;
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = bits_at(i) == missing ? masked : values[i];
  }
}

// NaN where masked. `Float` may be float only for elements that are f32 and not packed.
template <class Float>
void decode_block(const Encoding& encoding, const void* block, std::span<Float> values,
                  Float masked = std::numeric_limits<Float>::quiet_NaN()) {
  using std::uint16_t, std::uint32_t, std::uint64_t;
  switch (encoding.type) {
    case DType::f32:
      return decode_block_of<float, uint32_t>(encoding, block, values, masked);
    case DType::f64:
      return decode_block_of<double, uint64_t>(encoding, block, values, masked);
    case DType::bf16:
      return decode_block_of<Bfloat, uint16_t>(encoding, block, values, masked);
    case DType::u8:
      return decode_block_of<std::uint8_t, std::uint8_t>(encoding, block, values, masked);
    case DType::i16:
      return decode_block_of<std::int16_t, uint16_t>(encoding, block, values, masked);
    case DType::u16:
      return decode_block_of<uint16_t, uint16_t>(encoding, block, values, masked);
    case DType::i32:
      return decode_block_of<std::int32_t, uint32_t>(encoding, block, values, masked);
    case DType::u32:
      return decode_block_of<uint32_t, uint32_t>(encoding, block, values, masked);
    default:
      for (std::size_t i = 0; i < values.size(); ++i) {
        const Sample sample = sample_of(encoding, block, i);
        values[i] = sample.masked ? masked : static_cast<Float>(sample.number);
      }
  }
}

}  // namespace repdiff
