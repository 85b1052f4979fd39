// What the bits of an f32 or f64 say about whether they were written as one.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "formats/io/elements.h"

namespace repdiff::fortran {

constexpr std::uint64_t kWord = 4;

constexpr bool is_printable(std::uint32_t word) {
  constexpr std::uint32_t kEach = 0x01010101;
  return ((word | (word + kEach) | (word - ' ' * kEach)) & 0x80 * kEach) == 0;
}

// Within 2^20 of zero.
constexpr bool is_count(std::uint32_t word) { return word + (1U << 20) < 1U << 21; }

// As in 2024030112.
constexpr bool is_date_and_hour(std::uint32_t word) {
  const auto two_digits = [&](std::uint32_t place) { return word / place % 100; };
  return word >= 1900'00'00'00 && word < 2101'00'00'00 && two_digits(100'00) - 1 < 12 &&
         two_digits(100) - 1 < 31 && two_digits(1) <= 24;
}

// One float's words. The high one has its sign and exponent, and an f32 has no other.
struct Words {
  std::uint32_t high = 0;
  std::uint32_t low = 0;
  bool is_double = false;

  Words(const std::byte* bytes, const Element& type) : is_double(type.size > kWord) {
    std::memcpy(&high, bytes, kWord);
    if (is_double) std::memcpy(&low, bytes + kWord, kWord);
    if (type.big_endian) {
      high = __builtin_bswap32(high);
      low = __builtin_bswap32(low);
    } else if (is_double) {
      std::swap(high, low);
    }
  }

  // As a float it is below 4e-34 (f64: 4e-270), or a NaN other than the one that arithmetic yields.
  bool is_small(std::uint32_t word) const {
    const auto value = static_cast<std::int32_t>(word);
    return value > -(1 << (is_double ? 19 : 22)) && value < 1 << 27;
  }
  bool is_integer() const { return is_small(high); }
  bool is_zero() const { return (high << 1 | low) == 0; }
  // Below 3e-20 (f64: 2e-183). Floats that underflow come through here on their way.
  bool is_tiny() const { return (high & 0x7fff'ffff) < (is_double ? 0x1a00'0000U : 0x1f00'0000U); }
  // Whether one of its words could be an integer, a date or characters.
  bool may_be_other(std::uint32_t word) const {
    return is_small(word) || is_printable(word) || is_date_and_hour(word);
  }
  bool is_text() const { return is_printable(high) && (!is_double || is_printable(low)); }
};

// A part of a record, taken as floats.
struct Floats {
  std::span<const std::byte> bytes;
  Element type;
  // Of the part in its record.
  std::uint64_t offset = 0;

  std::size_t size() const { return bytes.size() / type.size; }
  Words operator[](std::size_t i) const { return {&bytes[i * type.size], type}; }
};

}  // namespace repdiff::fortran
