// The element types that repdiff compares.
#pragma once

#include <cstdint>

namespace repdiff {

// `f128` is IEEE binary128, which holds every long double. `text` stands for all that can only be
// equal or not: strings, references, opaque bytes.
enum class DType : std::uint8_t {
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
