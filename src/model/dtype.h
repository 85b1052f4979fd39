// Facts about each element type.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "model/portable.h"
#include "repdiff/dtype.h"

namespace repdiff {

REPDIFF_SHARED constexpr bool is_float(DType type) { return type <= DType::f128; }
REPDIFF_SHARED constexpr bool is_8_bit_float(DType type) { return type < DType::f16; }
REPDIFF_SHARED constexpr bool is_signed_integer(DType type) {
  return type >= DType::i8 && type <= DType::i64;
}
REPDIFF_SHARED constexpr bool is_integer(DType type) {
  return type >= DType::i8 && type <= DType::u64;
}

// Bytes per element in memory. Text is handed around as std::string_view.
REPDIFF_SHARED constexpr std::size_t size_of(DType type) {
  switch (type) {
    case DType::i8:
    case DType::u8:
      return 1;
    case DType::f16:
    case DType::bf16:
    case DType::i16:
    case DType::u16:
      return 2;
    case DType::f32:
    case DType::i32:
    case DType::u32:
      return 4;
    case DType::f128:
      return 16;
    case DType::text:
      return sizeof(std::string_view);
    default:
      return is_8_bit_float(type) ? 1 : 8;
  }
}

// Stored fraction bits of a float type, without the leading one.
REPDIFF_SHARED constexpr int mantissa_bits(DType type) {
  switch (type) {
    case DType::f8e4m3:
    case DType::f8e4m3fnuz:
      return 3;
    case DType::f8e5m2:
    case DType::f8e5m2fnuz:
      return 2;
    case DType::f8e8m0:
      return 0;
    case DType::f16:
      return 10;
    case DType::bf16:
      return 7;
    case DType::f32:
      return 23;
    case DType::f128:
      return 112;
    default:
      return 52;
  }
}

// The exponent of a float type's least normal number.
REPDIFF_SHARED constexpr int least_normal_exponent(DType type) {
  switch (type) {
    case DType::f8e4m3:
      return -6;
    case DType::f8e4m3fnuz:
      return -7;
    case DType::f8e5m2fnuz:
      return -15;
    case DType::f8e8m0:
      return -127;
    case DType::f8e5m2:
    case DType::f16:
      return -14;
    case DType::bf16:
    case DType::f32:
      return -126;
    case DType::f128:
      return -16382;
    default:
      return -1022;
  }
}

std::string_view name_of(DType type);
std::optional<DType> dtype_named(std::string_view name);

// The integer type of 1, 2, 4 or 8 bytes.
std::optional<DType> integer_dtype(std::size_t bytes, bool is_signed);

}  // namespace repdiff
