// The widening of numbers. An input is a format of ten bytes and then a stored number.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "formats/io/number_format.h"
#include "kernel/decode.h"

using namespace repdiff;

namespace {

// The definition of a finite float, a bit at a time. Nothing for infinities and NaNs.
std::optional<long double> by_definition(const FloatFields& fields, bool big_endian,
                                         const std::vector<std::uint8_t>& stored) {
  const auto read = [&](BitField field) {
    long double value = 0;
    for (std::size_t bit = field.position + field.width; bit-- > field.position;) {
      value =
          2 * value + (stored[big_endian ? stored.size() - 1 - bit / 8 : bit / 8] >> bit % 8 & 1);
    }
    return value;
  };
  const auto exponent = static_cast<int>(read(fields.exponent));
  if (exponent == (1 << fields.exponent.width) - 1) return std::nullopt;
  const int point = static_cast<int>(fields.mantissa.width) - (fields.implied_bit ? 0 : 1);
  const long double significand =
      std::ldexp(read(fields.mantissa), -point) + (fields.implied_bit && exponent != 0 ? 1 : 0);
  const long double size =
      std::ldexp(significand, std::max(exponent, 1) - static_cast<int>(fields.bias));
  return read({fields.sign, 1}) != 0 ? -size : size;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t kHeader = 10;
  if (size <= kHeader) return 0;
  const std::vector<std::uint8_t> stored(data + kHeader, data + size);
  const auto flag = [&](int bit) { return (data[0] >> bit & 1) != 0; };
  NumberFormat format{stored.size(), flag(0), {data[1], data[2]}, flag(1), {}};
  if (flag(2)) {
    const std::size_t bias = data[8] + 256 * std::size_t{data[9]};
    format.floating = {data[3], {data[4], data[5]}, {data[6], data[7]}, bias, flag(3)};
  }
  const std::optional<DType> type = format.exact_type();
  if (!type || format.stored_type()) return 0;

  std::vector<std::byte> widened(size_of(*type));
  widen(format, *type, reinterpret_cast<const std::byte*>(stored.data()), widened.data());
  if (!format.floating || *type == DType::f128) return 0;
  const double value = stored_value(*type, stored_bits({.type = *type}, widened.data(), 0));
  const auto expected = by_definition(*format.floating, format.big_endian, stored);
  if (expected ? value != *expected : std::isfinite(value)) std::abort();
  return 0;
}
