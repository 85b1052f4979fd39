// The definitions of all that is measured of one pair of values, for host and device. The vector
// code is held to these bit for bit.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "kernel/config.h"
#include "kernel/decode.h"
#include "kernel/exact_sum.h"

namespace repdiff {

template <class Float>
using BitsOf = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;

constexpr std::uint64_t kMaxDistance = ~std::uint64_t{0};

REPDIFF_SHARED int bit_width(std::uint64_t x) {
#ifdef __CUDA_ARCH__
  return 64 - __clzll(static_cast<long long>(x));
#else
  return x == 0 ? 0 : 64 - __builtin_clzll(x);
#endif
}

REPDIFF_SHARED int bit_width(std::uint32_t x) {
#ifdef __CUDA_ARCH__
  // __clz would subtract the position of the leading bit from 31, only for that to be undone.
  int leading = 0;
  asm("bfind.u32 %0, %1;" : "=r"(leading) : "r"(x));
  return leading + 1;
#else
  return bit_width(std::uint64_t{x});
#endif
}

template <class Float>
REPDIFF_SHARED Float larger_magnitude(Float a, Float b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Float) == 4) return fmaxf(fabsf(a), fabsf(b));
#endif
  return std::fabs(std::fabs(a) > std::fabs(b) ? a : b);
}

// a + b rounded to 53 bits, even where that overflows a double.
REPDIFF_SHARED Scaled sum_of(double a, double b) {
  const double sum = a + b;
  return std::isinf(sum) ? Scaled{a / 2 + b / 2, 1} : Scaled{sum, 0};
}

// x * x rounded to 53 bits, however large or small.
REPDIFF_SHARED Term square_of(Scaled x) {
  const Term term = term_of(x);
  const auto mantissa = static_cast<double>(term.mantissa);
  return term_of({mantissa * mantissa, 2 * term.exponent});
}

// As frexp gives it, for x > 0.
REPDIFF_SHARED int exponent_of(double x) {
  const Term term = term_of({x, 0});
  return term.exponent + bit_width(static_cast<std::uint64_t>(term.mantissa));
}

// Orders magnitudes as integers. 0 is kept for "nothing yet".
REPDIFF_SHARED std::uint64_t magnitude_key(Scaled x) {
  return bits_as<std::uint64_t>(std::fabs(x.value)) + (std::uint64_t(x.exponent) << 52) + 1;
}

// Where a float type's next value after its greatest would be. Larger numbers get that rank too.
REPDIFF_SHARED double overflow_of(DType type) {
  switch (type) {
    case DType::f8e4m3:
      return 480;
    case DType::f8e4m3fnuz:
    case DType::f8e5m2fnuz:
    case DType::f8e8m0:
      return power_of_two(1 - least_normal_exponent(type));
    default:
      return power_of_two(2 - least_normal_exponent(type));
  }
}

// How many positive values of `type` there are up to `magnitude`, once it is rounded to that type.
REPDIFF_SHARED std::uint64_t rank_in(DType type, double magnitude) {
  const auto bits = bits_as<std::uint64_t>(magnitude);
  if (type == DType::f64) return bits;
  const int dropped = 52 - mantissa_bits(type);
  const double least_normal = power_of_two(least_normal_exponent(type));
  if (magnitude < least_normal) {
    const double rounder = least_normal * power_of_two(dropped);
    return bits_as<std::uint64_t>(magnitude + rounder) - bits_as<std::uint64_t>(rounder);
  }
  const auto overflow = bits_as<std::uint64_t>(overflow_of(type));
  const std::uint64_t rebased =
      (bits < overflow ? bits : overflow) - bits_as<std::uint64_t>(least_normal / 2);
  const std::uint64_t half = std::uint64_t{1} << (dropped - 1);
  return (rebased + half - 1 + (rebased >> dropped & 1)) >> dropped;
}

// The way from one rank to another leads through zero if the signs differ.
template <class Rank>
REPDIFF_SHARED Rank rank_distance(Rank a, Rank b, bool opposite_signs) {
  if (opposite_signs) return a + b;
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Rank) == 4) return __usad(a, b, 0);
#endif
  return a > b ? a - b : b - a;
}

REPDIFF_SHARED std::uint64_t distance_in_steps(double step, double difference) {
  const double steps = std::rint(std::fabs(difference) / step);
  return steps < 0x1p64 ? static_cast<std::uint64_t>(steps) : kMaxDistance;
}

REPDIFF_SHARED std::uint64_t distance(const DistanceUnit& unit, double a, double b) {
  if (unit.step > 0) return distance_in_steps(unit.step, a - b);
  return rank_distance(rank_in(unit.type, std::fabs(a)), rank_in(unit.type, std::fabs(b)),
                       std::signbit(a) != std::signbit(b));
}

// |d| / max(|a|, |b|), for d != 0.
REPDIFF_SHARED double relative_difference(Scaled d, double size) {
  return std::fabs(d.value) / (d.exponent == 0 ? size : size / 2);
}

// Whether x could be a count, a date or an ID kept in a float of `type`.
REPDIFF_SHARED bool is_small_whole(DType type, double x) {
  return x == std::rint(x) && std::fabs(x) < power_of_two(mantissa_bits(type));
}

// For a pair that is not finite on both sides. A masked value is NaN here.
REPDIFF_SHARED bool is_mismatch(double a, double b) {
  return a != b && !(std::isnan(a) && std::isnan(b));
}

REPDIFF_SHARED bool is_beyond(const Limits& limits, Scaled d, double relative,
                              std::uint64_t distance) {
  return limits.on && magnitude_key(d) > magnitude_key({limits.atol, 0}) &&
         relative > limits.rtol && distance >= limits.least_distance;
}

REPDIFF_SHARED bool is_over_limit(const Threshold& threshold, double size, double relative) {
  return threshold.on && relative > threshold.rtol && size >= threshold.flush_below;
}

// The range of excusing_exponent, for units from 2^-32 to 1.
constexpr int kLeastExcuse = -1076;
constexpr int kExcuseCount = 2140;

// The least k for which |d| <= ldexp(unit, k).
REPDIFF_SHARED int excusing_exponent(double unit, Scaled d) {
  const double magnitude = std::fabs(d.value);
  if (magnitude >= 0x1p-1000) {
    // The difference of the bit patterns, in binades and rounded up.
    const std::int64_t above = bits_as<std::int64_t>(magnitude) - bits_as<std::int64_t>(unit);
    return static_cast<int>((above - 1) >> 52) + 1 + d.exponent;
  }
  // Among the subnormals ldexp rounds, and may reach |d| a step sooner.
  int k = exponent_of(magnitude) - exponent_of(unit) - 1;
  while (magnitude > std::ldexp(unit, k)) ++k;
  return k;
}

// Whether two elements of one type could not be told apart.
REPDIFF_SHARED bool same_bits(const Pairing& pairing, std::uint64_t stored_a, Decoded a,
                              std::uint64_t stored_b, Decoded b) {
  if (a.masked || b.masked) return a.masked == b.masked;
  if (pairing.a.type == pairing.b.type && !pairing.a.packed && !pairing.b.packed) {
    return stored_a == stored_b;
  }
  return bits_as<std::uint64_t>(a.value) == bits_as<std::uint64_t>(b.value);
}

}  // namespace repdiff
