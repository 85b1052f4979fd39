// Numbers as programs print them. This only finds their parts; the standard library converts them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace repdiff::text {

constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr bool is_blank(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }
constexpr bool is_ascii_letter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }

// '\0' past the end, which text never holds.
constexpr char byte_at(std::string_view text, std::size_t at) {
  return at < text.size() ? text[at] : '\0';
}

struct Numeral {
  // Stars are what Fortran prints for a number that does not fit its field.
  enum Form : std::uint8_t { none, integer, decimal, hexadecimal, infinity, nan, stars };

  Form form = none;
  bool negative = false;
  // Of the whole numeral, in bytes.
  std::size_t size = 0;
  // From the first digit or point to the last digit of the exponent.
  std::string_view body{};
  // The digits on either side of the point.
  std::string_view whole{};
  std::string_view fraction{};
  int exponent = 0;
  // Whether the exponent is written as only Fortran does: 1.0D+00, 1.0Q+00 or 1.0-100.
  bool fortran = false;

  bool is_finite() const { return form >= integer && form <= hexadecimal; }
  bool is_number() const { return form != none && form != stars; }
};

// The longest numeral that `text` starts with.
Numeral scan_numeral(std::string_view text);

// The numeral that fills the cell. One that even f128 cannot hold is none, and so a word.
Numeral numeral_of(std::string_view cell);

// Correctly rounded. Nothing if it is no number, or lies outside f64's range.
std::optional<double> to_f64(const Numeral& numeral);
// The bits of the nearest f128; NaN if it is no number.
std::array<std::uint64_t, 2> to_f128(const Numeral& numeral);
// Of an integer; nothing if it needs more than 64 bits.
std::optional<std::uint64_t> magnitude_of(const Numeral& numeral);

// 1.250e-3 has 4 significant digits, and 6 decimals.
struct Precision {
  long digits = 0;
  long decimals = 0;
};
// Nothing unless it is a decimal with digits after its point.
std::optional<Precision> precision_of(const Numeral& numeral);

// One unit in a decimal's last place; 0 if it has fewer than five significant digits. If it stops
// short of both limits of its `format`, the zeros that were left out count as printed.
double last_place(const Numeral& numeral, const Precision& format = {});

// For a cell that was not rounded to be printed: with zeros after a decimal's digits, so that its
// last place excuses nothing.
std::string in_full(std::string_view cell);

// For two finite numerals that round to one f64: whether they also stand for one number. They do if
// their digits agree, or if each is just that f64 printed, as 0.1 and 0.10000000000000001 are.
bool is_same_number(const Numeral& a, const Numeral& b);

}  // namespace repdiff::text
