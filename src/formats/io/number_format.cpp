#include "formats/io/number_format.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace repdiff {
namespace {

__extension__ using Bits = unsigned __int128;

constexpr Bits ones(std::size_t width) { return width >= 128 ? ~Bits{0} : (Bits{1} << width) - 1; }

Bits extract(Bits bits, BitField field) { return bits >> field.position & ones(field.width); }

int bit_width(Bits bits) {
  const auto high = static_cast<std::uint64_t>(bits >> 64);
  return high != 0 ? 128 - std::countl_zero(high)
                   : 64 - std::countl_zero(static_cast<std::uint64_t>(bits));
}

FloatFields ieee_fields(DType type) {
  const std::size_t sign = 8 * size_of(type) - 1;
  const auto mantissa = static_cast<std::size_t>(mantissa_bits(type));
  return {sign,
          {mantissa, sign - mantissa},
          {0, mantissa},
          static_cast<std::size_t>(1 - least_normal_exponent(type))};
}

int fraction_bits(const FloatFields& fields) {
  return static_cast<int>(fields.mantissa.width) - (fields.implied_bit ? 0 : 1);
}

// The exponents of the least bit of the smallest number and of the top bit of the largest.
int least_exponent(const FloatFields& fields) {
  return 1 - static_cast<int>(fields.bias) - fraction_bits(fields);
}
int greatest_exponent(const FloatFields& fields) {
  return (1 << fields.exponent.width) - 2 - static_cast<int>(fields.bias);
}

bool lies_within(BitField field, std::size_t size) {
  return field.width > 0 && field.position + field.width <= 8 * size;
}

std::optional<DType> float_holding(const FloatFields& from, std::size_t size) {
  // 8-bit floats disagree on which patterns are infinities and NaNs, and the file does not say.
  if (size < 2 || !lies_within({from.sign, 1}, size) || !lies_within(from.exponent, size) ||
      !lies_within(from.mantissa, size) || from.exponent.width > 15 || from.bias > 1U << 20) {
    return std::nullopt;
  }
  for (const DType type : {DType::f32, DType::f64, DType::f128}) {
    const FloatFields to = ieee_fields(type);
    if (fraction_bits(from) <= fraction_bits(to) && least_exponent(from) >= least_exponent(to) &&
        greatest_exponent(from) <= greatest_exponent(to)) {
      return type;
    }
  }
  return std::nullopt;
}

Bits widen_float(Bits bits, const FloatFields& from, const FloatFields& to) {
  const Bits sign = extract(bits, {from.sign, 1}) << to.sign;
  const Bits exponent = extract(bits, from.exponent);
  Bits mantissa = extract(bits, from.mantissa);
  if (exponent == ones(from.exponent.width)) {
    const Bits payload = mantissa & ones(static_cast<std::size_t>(fraction_bits(from)));
    return sign | ones(to.exponent.width) << to.exponent.position |
           payload << (fraction_bits(to) - fraction_bits(from));
  }
  if (from.implied_bit && exponent != 0) mantissa |= Bits{1} << from.mantissa.width;
  if (mantissa == 0) return sign;

  // The value is mantissa * 2^scale. Shift it up until it is normal, or subnormal in `to`.
  const int scale = least_exponent(from) + std::max(static_cast<int>(exponent), 1) - 1;
  const int headroom = scale - least_exponent(to);
  const int shift = std::min(fraction_bits(to) + 1 - bit_width(mantissa), headroom);
  // A leading bit carries into the exponent, which is thus given one too low.
  return sign |
         ((static_cast<Bits>(headroom - shift) << to.exponent.position) + (mantissa << shift));
}

}  // namespace

std::optional<DType> NumberFormat::stored_type() const {
  if (bits != BitField{0, 8 * size}) return std::nullopt;
  if (!floating) return integer_dtype(size, is_signed);
  for (const DType type : {DType::f64, DType::f32, DType::f16, DType::bf16}) {
    if (size == size_of(type) && *floating == ieee_fields(type)) return type;
  }
  return std::nullopt;
}

std::optional<DType> NumberFormat::exact_type() const {
  if (const auto stored = stored_type()) return stored;
  if (size > sizeof(Bits) || !lies_within(bits, size)) return std::nullopt;
  if (floating) return float_holding(*floating, size);
  return integer_dtype(std::bit_ceil((bits.width + 7) / 8), is_signed);
}

void widen(const NumberFormat& format, DType type, const std::byte* stored, std::byte* out) {
  Bits bits = 0;
  for (std::size_t i = 0; i < format.size; ++i) {
    bits =
        bits << 8 | std::to_integer<unsigned>(stored[format.big_endian ? i : format.size - 1 - i]);
  }
  if (format.floating) {
    bits = widen_float(bits, *format.floating, ieee_fields(type));
  } else {
    bits = extract(bits, format.bits);
    if (format.is_signed && bits >> (format.bits.width - 1) != 0) bits |= ~ones(format.bits.width);
  }
  std::memcpy(out, &bits, size_of(type));
}

}  // namespace repdiff
