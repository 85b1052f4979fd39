// The definition of a stored element's physical value, for host and device.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "model/encoding.h"
#include "model/portable.h"

namespace repdiff {

REPDIFF_SHARED double power_of_two(int exponent) {
  return bits_as<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

REPDIFF_SHARED float bf16_value(std::uint16_t bits) {
  return bits_as<float>(std::uint32_t{bits} << 16);
}

REPDIFF_SHARED float f16_value(std::uint16_t bits) {
  const std::uint32_t magnitude = bits & 0x7fffU;
  const std::uint32_t sign = (bits & 0x8000U) << 16;
  if (magnitude >= 0x7c00) return bits_as<float>(sign | 0x7f800000U | magnitude << 13);
  return bits_as<float>(sign | magnitude << 13) * 0x1p112F;
}

// The bits of an element of at most 8 bytes, in host order and zero-extended.
REPDIFF_SHARED std::uint64_t stored_bits(const Encoding& encoding, const void* elements,
                                         std::size_t index) {
  const std::size_t size = size_of(encoding.type);
  const unsigned char* bytes = static_cast<const unsigned char*>(elements) + index * size;
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < size; ++i) {
    bits = bits << 8 | bytes[encoding.big_endian ? i : size - 1 - i];
  }
  return bits;
}

REPDIFF_SHARED std::int64_t sign_extended(DType type, std::uint64_t bits) {
  const std::size_t unused = 64 - 8 * size_of(type);
  return static_cast<std::int64_t>(bits << unused) >> unused;
}

// Exact, except for integers beyond 2^53.
REPDIFF_SHARED double stored_value(DType type, std::uint64_t bits) {
  switch (type) {
    case DType::f16:
      return f16_value(static_cast<std::uint16_t>(bits));
    case DType::bf16:
      return bf16_value(static_cast<std::uint16_t>(bits));
    case DType::f32:
      return bits_as<float>(static_cast<std::uint32_t>(bits));
    case DType::f64:
      return bits_as<double>(bits);
    default:
      return is_signed_integer(type) ? static_cast<double>(sign_extended(type, bits))
                                     : static_cast<double>(bits);
  }
}

REPDIFF_SHARED double unpacked(const Packing& packing, double stored) {
  return (stored * packing.scale + packing.offset) * packing.factor;
}

struct Decoded {
  double value;  // NaN if masked
  bool masked;
};

REPDIFF_SHARED Decoded decode(const Encoding& encoding, std::uint64_t bits) {
  const double stored = stored_value(encoding.type, bits);
  bool masked = encoding.nan_is_missing && std::isnan(stored);
  for (int i = 0; i < encoding.missing_count; ++i) masked |= bits == encoding.missing[i];
  if (masked) return {static_cast<double>(NAN), true};
  return {encoding.packed ? unpacked(encoding.packing, stored) : stored, false};
}

}  // namespace repdiff
