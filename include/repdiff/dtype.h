// The element types that repdiff compares.
#pragma once

#include <cstdint>

namespace repdiff {

// The 8-bit floats occur in files only. `f128` is IEEE binary128, which holds every long double.
// `text` stands for all that can only be equal or not: strings, references, opaque bytes.
enum class DType : std::uint8_t {
  f8e4m3,
  f8e4m3fnuz,
  f8e5m2,
  f8e5m2fnuz,
  f8e8m0,
  f16,
  bf16,
  f32,
  f64,
  f128,
  i8,
  i16,
  i32,
  i64,
  u8,
  u16,
  u32,
  u64,
  text
};

}  // namespace repdiff
