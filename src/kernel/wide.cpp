#include "kernel/wide.h"

#include <algorithm>
#include <cfloat>
#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "kernel/element.h"
#include "kernel/scalar.h"

namespace repdiff {
namespace {

#if LDBL_MANT_DIG == 113
using Quad = long double;
#else
__extension__ using Quad = __float128;
#endif
__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

Quad magnitude(Quad x) { return x < 0 ? -x : x; }

bool is_plain_integer(const Encoding& e) { return is_integer(e.type) && !e.packed; }

Int128 integer_value(DType type, const Sample& sample) {
  if (is_signed_integer(type)) return sign_extended(type, sample.stored[0]);
  return sample.stored[0];
}

Quad quad_value(const Encoding& encoding, const Sample& sample) {
  if (sample.masked || !is_wide(encoding)) return sample.number;
  if (encoding.type == DType::f128) return bits_as<Quad>(sample.stored);
  return static_cast<Quad>(integer_value(encoding.type, sample));
}

// `nearest` has lost `error`. Rounding to odd instead makes a second rounding, to fewer bits, come
// out as a single one would.
template <class Bits, class Float>
Float rounded_to_odd(Float nearest, Quad error) {
  const auto bits = bits_as<Bits>(nearest);
  if (error == 0 || bits % 2 == 1) return nearest;
  const bool negative = bits >> (8 * sizeof(Bits) - 1) != 0;
  return bits_as<Float>((error < 0) == negative ? bits + 1 : bits - 1);
}

Scaled wide_sum(Quad a, Quad b) {
  const Quad nearest = a + b;
  const Quad b_part = nearest - a;
  const Quad sum = rounded_to_odd<Uint128>(nearest, (a - (nearest - b_part)) + (b - b_part));
  const auto rounded = static_cast<double>(sum);
  return std::isinf(rounded) ? Scaled{static_cast<double>(sum / 2), 1} : Scaled{rounded, 0};
}

std::uint64_t saturated(Uint128 distance) {
  return static_cast<std::uint64_t>(std::min<Uint128>(distance, kMaxDistance));
}

Uint128 wide_rank(DType type, Quad x) {
  const Quad size = magnitude(x);
  if (type == DType::f128) return bits_as<Uint128>(size) << 1 >> 1;
  const double nearest = std::fabs(static_cast<double>(size));
  return rank_in(
      type, type == DType::f64 ? nearest : rounded_to_odd<std::uint64_t>(nearest, size - nearest));
}

std::uint64_t ulp_distance(DType type, Quad a, Quad b) {
  return saturated(rank_distance(wide_rank(type, a), wide_rank(type, b), (a < 0) != (b < 0)));
}

bool is_whole(DType type, Quad x) {
  return magnitude(x) < power_of_two(mantissa_bits(type)) &&
         static_cast<Quad>(static_cast<Int128>(x)) == x;
}

void add_integers(scalar::Sink& sink, const Pairing& pairing, const Sample& x, const Sample& y,
                  std::uint64_t position) {
  const Int128 a = integer_value(pairing.a.type, x);
  const Int128 b = integer_value(pairing.b.type, y);
  const MeasuredPair pair{.d = {static_cast<double>(a - b), 0},
                          .s = {static_cast<double>(a + b), 0},
                          .a = x.number,
                          .size = larger_magnitude(x.number, y.number),
                          .distance = saturated(a > b ? a - b : b - a),
                          .tail_distance = 0,
                          .whole = true};
  tally_finite(sink, pairing.config, pair, position);
}

void add_quads(scalar::Sink& sink, const Pairing& pairing, const Sample& x, const Sample& y,
               std::uint64_t position) {
  const Quad a = quad_value(pairing.a, x);
  const Quad b = quad_value(pairing.b, y);
  const bool both_nan = std::isnan(x.number) && std::isnan(y.number);
  if (!std::isfinite(x.number) || !std::isfinite(y.number)) {
    const bool true_infinity = a / 2 == a;
    const bool mismatch = a != b && !both_nan;
    tally_non_finite(sink, mismatch, (x.masked && y.masked) || (a == b && !true_infinity),
                     position);
    return;
  }
  const Scaled d = wide_sum(a, -b);
  const double size = larger_magnitude(x.number, y.number);
  if (a != b && (d.value == 0 || size == 0)) {
    tally_non_finite(sink, true, false, position);
    return;
  }
  const KernelConfig& config = pairing.config;
  const bool tail = config.tracks_tail;
  const MeasuredPair pair{
      .d = d,
      .s = wide_sum(a, b),
      .a = x.number,
      .size = size,
      .distance = config.distance_unit.step > 0
                      ? distance_in_steps(config.distance_unit.step, d.to_double())
                      : ulp_distance(config.distance_unit.type, a, b),
      .tail_distance = tail ? ulp_distance(config.tail_type, a, b) : 0,
      .whole = tail && is_whole(config.tail_type, a) && is_whole(config.tail_type, b)};
  tally_finite(sink, config, pair, position);
}

}  // namespace

Sample sample_of(const Encoding& encoding, const void* elements, std::size_t index) {
  Sample sample;
  if (!encoding.packed) sample.plain_type = encoding.type;
  if (encoding.type == DType::f128) {
    std::array<unsigned char, 16> bytes{};
    std::memcpy(bytes.data(), static_cast<const unsigned char*>(elements) + 16 * index, 16);
    if (encoding.big_endian) std::reverse(bytes.begin(), bytes.end());
    sample.stored = bits_as<decltype(sample.stored)>(bytes);
    sample.number = static_cast<double>(bits_as<Quad>(bytes));
    return sample;
  }
  sample.stored[0] = stored_bits(encoding, elements, index);
  const Decoded decoded = decode(encoding, sample.stored[0]);
  sample.number = decoded.value;
  sample.masked = decoded.masked;
  return sample;
}

void add_wide_elements(Summary& summary, const Pairing& pairing, const void* a, const void* b,
                       std::size_t count, std::uint64_t first_position) {
  scalar::Sink sink{summary};
  const bool integers = is_plain_integer(pairing.a) && is_plain_integer(pairing.b);
  for (std::size_t i = 0; i < count; ++i) {
    const Sample x = sample_of(pairing.a, a, i);
    const Sample y = sample_of(pairing.b, b, i);
    summary.same_bits =
        summary.same_bits && x.stored[1] == y.stored[1] &&
        same_bits(pairing, x.stored[0], {x.number, x.masked}, y.stored[0], {y.number, y.masked});
    if (integers && !x.masked && !y.masked) {
      add_integers(sink, pairing, x, y, first_position + i);
    } else {
      add_quads(sink, pairing, x, y, first_position + i);
    }
  }
}

double wide_difference(const Encoding& of_a, const Sample& a, const Encoding& of_b,
                       const Sample& b) {
  if (is_plain_integer(of_a) && is_plain_integer(of_b) && !a.masked && !b.masked)
    return static_cast<double>(integer_value(of_a.type, a) - integer_value(of_b.type, b));
  const Quad x = quad_value(of_a, a);
  const Quad y = quad_value(of_b, b);
  if (x == y) return 0;
  return std::isfinite(a.number) && std::isfinite(b.number) ? wide_sum(x, -y).to_double()
                                                            : static_cast<double>(x - y);
}

std::string wide_text(const Sample& sample) {
  const auto [low, high] = sample.stored;
  const int biased = static_cast<int>(high >> 48 & 0x7fff);
  if (biased == 0x7fff) return {};
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%012" PRIx64 "%016" PRIx64, high << 16 >> 16, low);
  std::string fraction = std::string(".") + digits.data();
  fraction.erase(fraction.find_last_not_of(".0") + 1);
  const int exponent = biased == 0 && fraction.empty() ? 0 : std::max(biased, 1) - 16383;
  return std::string(high >> 63 != 0 ? "-0x" : "0x") + (biased == 0 ? "0" : "1") + fraction +
         (exponent < 0 ? "p" : "p+") + std::to_string(exponent);
}

}  // namespace repdiff
