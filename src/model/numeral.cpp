#include "model/numeral.h"

#include <strings.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <string>

#if LDBL_MANT_DIG == 113
static long double parse_quad(const char* text, char** end) { return std::strtold(text, end); }
#else
// By its symbol, because glibc's headers hide strtof128 from Clang.
__extension__ extern "C" __float128 parse_quad(const char* text, char** end) __asm__("strtof128");
#endif

namespace repdiff::text {
namespace {

constexpr std::string_view kUnicodeMinus = "\u2212";

bool is_hex_digit(char byte) {
  return is_digit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'f');
}
bool is_sign(char byte) { return byte == '+' || byte == '-'; }

template <class Test>
std::string_view run_at(std::string_view text, std::size_t at, Test test) {
  std::size_t end = at;
  while (end < text.size() && test(text[end])) ++end;
  return {text.data() + std::min(at, text.size()), end - at};
}

// Eight bytes at a time, since most of the time spent on a table goes here.
inline std::string_view digits_at(std::string_view text, std::size_t at) {
  constexpr std::uint64_t kEach = 0x0101010101010101;
  std::size_t end = at = std::min(at, text.size());
  for (std::uint64_t bytes = 0; end + sizeof bytes <= text.size(); end += sizeof bytes) {
    std::memcpy(&bytes, &text[end], sizeof bytes);
    bytes ^= '0' * kEach;
    // Digits are now 0 to 9, and only other bytes reach 0x80.
    if (const std::uint64_t others = (bytes | (bytes + 0x76 * kEach)) & (0x80 * kEach))
      return {text.data() + at, end - at + static_cast<std::size_t>(std::countr_zero(others)) / 8};
  }
  while (end < text.size() && is_digit(text[end])) ++end;
  return {text.data() + at, end - at};
}

// Reads a sign and digits. Returns where they end, or 0 if there are none.
std::size_t scan_exponent(std::string_view text, std::size_t at, Numeral& numeral) {
  const char sign = byte_at(text, at);
  if (is_sign(sign)) ++at;
  const std::string_view digits = digits_at(text, at);
  if (digits.empty() || digits.size() > 6) return 0;
  for (const char digit : digits) numeral.exponent = 10 * numeral.exponent + (digit - '0');
  if (sign == '-') numeral.exponent = -numeral.exponent;
  return at + digits.size();
}

// Fortran drops the letter to make room for a third digit. In 1.0-2.0 and 1.0-100.5, though, a
// second number follows. A zero never has such an exponent.
bool has_bare_exponent(std::string_view text, std::size_t at) {
  return is_sign(byte_at(text, at)) && digits_at(text, at + 1).size() == 3 && text[at + 1] != '0' &&
         byte_at(text, at + 4) != '.';
}

std::size_t scan_decimal(std::string_view text, Numeral& numeral) {
  numeral.whole = digits_at(text, 0);
  std::size_t end = numeral.whole.size();
  const bool has_point = byte_at(text, end) == '.';
  if (has_point) {
    numeral.fraction = digits_at(text, end + 1);
    end += 1 + numeral.fraction.size();
  }
  if (numeral.whole.empty() && numeral.fraction.empty()) return 0;

  const char letter = static_cast<char>(byte_at(text, end) | 0x20);
  std::size_t after = 0;
  if (letter == 'e') {
    after = scan_exponent(text, end + 1, numeral);
  } else if (letter == 'd' || letter == 'q') {
    if (has_point || is_sign(byte_at(text, end + 1))) after = scan_exponent(text, end + 1, numeral);
  } else if (has_point && numeral.whole.size() <= 1 && has_bare_exponent(text, end) &&
             text.find_first_of("123456789") < end) {
    after = scan_exponent(text, end, numeral);
  }
  numeral.fortran = after > 0 && letter != 'e';
  numeral.form = has_point || after > 0 ? Numeral::decimal : Numeral::integer;
  return std::max(end, after);
}

// After the "0x". Without an exponent it is an address or a checksum.
std::size_t scan_hexadecimal(std::string_view text, Numeral& numeral) {
  numeral.whole = run_at(text, 0, is_hex_digit);
  std::size_t end = numeral.whole.size();
  if (byte_at(text, end) == '.') {
    numeral.fraction = run_at(text, end + 1, is_hex_digit);
    end += 1 + numeral.fraction.size();
  }
  if ((numeral.whole.empty() && numeral.fraction.empty()) || (byte_at(text, end) | 0x20) != 'p')
    return 0;
  numeral.form = Numeral::hexadecimal;
  return scan_exponent(text, end + 1, numeral);
}

std::size_t scan_non_finite(std::string_view text, Numeral& numeral) {
  const auto in_word = [](char c) { return is_ascii_letter(c) || is_digit(c) || c == '_'; };
  const std::string_view word = run_at(text, 0, in_word);
  const auto is = [&](std::string_view name) {
    return word.size() == name.size() && ::strncasecmp(word.data(), name.data(), name.size()) == 0;
  };
  if (is("inf") || is("infinity")) {
    numeral.form = Numeral::infinity;
    return word.size();
  }
  if (!is("nan") && !is("nanq")) return 0;
  numeral.form = Numeral::nan;
  for (const std::string_view kind : {"(ind)", "(snan)"}) {
    if (text.substr(word.size()).starts_with(kind)) return word.size() + kind.size();
  }
  return word.size();
}

// Without the sign, as C would print it.
std::string c_spelling(const Numeral& numeral) {
  if (!numeral.fortran) return std::string(numeral.body);
  return std::string(numeral.whole) + "." + std::string(numeral.fraction) + "e" +
         std::to_string(numeral.exponent);
}

// A decimal as its significant digits, times a power of ten.
struct Digits {
  std::string digits;
  long exponent = 0;

  explicit Digits(const Numeral& numeral)
      : digits(std::string(numeral.whole).append(numeral.fraction)),
        exponent(numeral.exponent - std::ssize(numeral.fraction)) {
    digits.erase(0, digits.find_first_not_of('0'));
  }

  Digits without_trailing_zeros() && {
    for (; digits.ends_with('0'); digits.pop_back()) ++exponent;
    return std::move(*this);
  }
  bool operator==(const Digits&) const = default;
};

bool is_printed_f64(const Numeral& numeral) {
  const std::optional<double> value = to_f64(numeral);
  if (!value) return false;
  if (numeral.form == Numeral::hexadecimal) {
    const auto bits = to_f128(numeral);
    return std::bit_cast<decltype(parse_quad("", nullptr))>(bits) == *value;
  }
  const Digits printed(numeral);
  if (printed.digits.empty()) return true;
  std::string text(printed.digits.size() + 16, '\0');
  const char* end =
      std::to_chars(text.data(), text.data() + text.size(), *value, std::chars_format::scientific,
                    static_cast<int>(printed.digits.size()) - 1)
          .ptr;
  text.resize(static_cast<std::size_t>(end - text.data()));
  return Digits(scan_numeral(text)) == printed;
}

}  // namespace

Numeral scan_numeral(std::string_view text) {
  Numeral numeral;
  if (text.starts_with("**")) {
    numeral.form = Numeral::stars;
    numeral.size = std::min(text.find_first_not_of('*'), text.size());
    return numeral;
  }
  std::size_t start = is_sign(byte_at(text, 0)) ? 1 : 0;
  if (text.starts_with(kUnicodeMinus)) start = kUnicodeMinus.size();
  numeral.negative = start > 0 && text.front() != '+';
  const char first = byte_at(text, start);
  std::size_t size = 0;
  if (first == '0' && (byte_at(text, start + 1) | 0x20) == 'x') {
    start += 2;
    size = scan_hexadecimal(text.substr(start), numeral);
  } else if (is_digit(first) || first == '.') {
    size = scan_decimal(text.substr(start), numeral);
  } else if ((first | 0x20) == 'n' || (first | 0x20) == 'i') {
    size = scan_non_finite(text.substr(start), numeral);
  }
  if (size == 0) numeral.form = Numeral::none;
  numeral.body = text.substr(start, size);
  numeral.size = size == 0 ? 0 : start + size;
  return numeral;
}

Numeral numeral_of(std::string_view cell) {
  constexpr std::size_t kDigitsOfF128 = 34;
  Numeral numeral = scan_numeral(cell);
  const std::size_t reach =
      numeral.form == Numeral::hexadecimal
          ? std::abs(numeral.exponent) * std::size_t{31} / 100 + 2 * cell.size()
          : std::abs(numeral.exponent) + numeral.body.size();
  const bool fits =
      reach < 4900 && (numeral.form != Numeral::integer || numeral.whole.size() <= kDigitsOfF128);
  if (numeral.size != cell.size() || !fits) numeral.form = Numeral::none;
  return numeral;
}

std::optional<double> to_f64(const Numeral& numeral) {
  if (!numeral.is_number()) return std::nullopt;
  double value = numeral.form == Numeral::nan ? NAN : HUGE_VAL;
  const auto parse = [&](std::string_view text) {
    const auto format =
        numeral.form == Numeral::hexadecimal ? std::chars_format::hex : std::chars_format::general;
    return std::from_chars(text.data(), text.data() + text.size(), value, format).ec == std::errc();
  };
  if (numeral.is_finite() && !(numeral.fortran ? parse(c_spelling(numeral)) : parse(numeral.body)))
    return std::nullopt;
  return numeral.negative ? -value : value;
}

std::array<std::uint64_t, 2> to_f128(const Numeral& numeral) {
  std::string text = numeral.negative ? "-" : "";
  if (numeral.form == Numeral::hexadecimal) text += "0x";
  text += numeral.is_finite() || numeral.form == Numeral::infinity ? c_spelling(numeral) : "nan";
  return std::bit_cast<std::array<std::uint64_t, 2>>(parse_quad(text.c_str(), nullptr));
}

std::optional<std::uint64_t> magnitude_of(const Numeral& numeral) {
  std::uint64_t value = 0;
  const std::string_view digits = numeral.whole;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc())
    return std::nullopt;
  return value;
}

std::optional<Precision> precision_of(const Numeral& numeral) {
  // "12345." may be a count at the end of a sentence, and "12345e6" a hash.
  if (numeral.form != Numeral::decimal || numeral.fraction.empty()) return std::nullopt;
  const auto without_zeros = [](std::string_view digits) {
    return static_cast<long>(digits.size() -
                             std::min(digits.find_first_not_of('0'), digits.size()));
  };
  const long whole = without_zeros(numeral.whole);
  return Precision{
      whole > 0 ? whole + std::ssize(numeral.fraction) : without_zeros(numeral.fraction),
      std::ssize(numeral.fraction) - numeral.exponent};
}

double last_place(const Numeral& numeral, const Precision& format) {
  constexpr long kFewestDigits = 5;
  const std::optional<Precision> own = precision_of(numeral);
  if (!own || own->digits == 0) return 0;
  const long zeros =
      std::max(0L, std::min(format.digits - own->digits, format.decimals - own->decimals));
  if (own->digits + zeros < kFewestDigits) return 0;
  // Not by pow, whose last bit depends on the library.
  const std::string unit = "1e" + std::to_string(-own->decimals - zeros);
  return to_f64(scan_numeral(unit)).value_or(0);
}

std::string in_full(std::string_view cell) {
  constexpr std::size_t kZeros = 16;
  std::string full(cell);
  if (const Numeral numeral = numeral_of(cell); last_place(numeral) > 0) {
    const auto start = static_cast<std::size_t>(numeral.fraction.data() - cell.data());
    full.insert(start + numeral.fraction.size(), kZeros, '0');
  }
  return full;
}

bool is_same_number(const Numeral& a, const Numeral& b) {
  const bool decimals = a.form != Numeral::hexadecimal && b.form != Numeral::hexadecimal;
  return (decimals && Digits(a).without_trailing_zeros() == Digits(b).without_trailing_zeros()) ||
         (is_printed_f64(a) && is_printed_f64(b));
}

}  // namespace repdiff::text
