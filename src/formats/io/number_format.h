// Numbers described by the positions of their bits, as in HDF5. Most are types that the kernel
// knows; the others are widened to one, exactly.
#pragma once

#include <cstddef>
#include <optional>

#include "model/dtype.h"

namespace repdiff {

struct BitField {
  std::size_t position = 0;
  std::size_t width = 0;
  bool operator==(const BitField&) const = default;
};

struct FloatFields {
  std::size_t sign = 0;
  BitField exponent;
  BitField mantissa;
  std::size_t bias = 0;
  // As in IEEE formats. The x87 long double stores its leading bit.
  bool implied_bit = true;
  bool operator==(const FloatFields&) const = default;
};

struct NumberFormat {
  std::size_t size = 0;
  bool big_endian = false;
  BitField bits;
  bool is_signed = false;
  std::optional<FloatFields> floating;

  // The type that it is stored as, in either byte order, if there is one.
  std::optional<DType> stored_type() const;
  // That, or the narrowest type that holds all of its values.
  std::optional<DType> exact_type() const;
};

// Writes the number at `stored` as a host-order `type`, which is the format's exact_type().
void widen(const NumberFormat& format, DType type, const std::byte* stored, std::byte* out);

}  // namespace repdiff
