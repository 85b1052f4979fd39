// A fixed-point number wide enough to add 2^64 doubles, or their squares, without rounding. Order
// cannot change such a sum, which is why no result depends on threads, lanes or devices.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "model/portable.h"

namespace repdiff {

// value * 2^exponent
struct Scaled {
  double value;
  int exponent;

  double to_double() const { return std::ldexp(value, exponent); }
};

// mantissa * 2^exponent
struct Term {
  std::int64_t mantissa;
  int exponent;
};

REPDIFF_SHARED Term term_of(Scaled x) {
  constexpr std::int64_t kLeadingOne = std::int64_t{1} << 52;
  const auto bits = bits_as<std::int64_t>(x.value);
  const int biased = static_cast<int>(bits >> 52 & 0x7ff);
  const std::int64_t magnitude = (bits & (kLeadingOne - 1)) | (biased != 0 ? kLeadingOne : 0);
  return {bits < 0 ? -magnitude : magnitude, (biased != 0 ? biased : 1) - 1075 + x.exponent};
}

// A term cut into 32-bit digits, to be added to three limbs from `first_limb` up.
struct Digits {
  // The least square is 2^52 * 2^-2200, and the greatest sum is below 2^(2050 + 64).
  static constexpr int kLeastExponent = -2208;
  static constexpr int kLimbs = 138;

  int first_limb;
  std::int64_t low;
  std::int64_t middle;
  std::int64_t high;
};

// For a nonzero term.
REPDIFF_SHARED Digits digits_of(Term term) {
  const int bit = term.exponent - Digits::kLeastExponent;
  const int shift = bit & 31;
  const std::int64_t upper = term.mantissa >> (32 - shift);
  const auto low = static_cast<std::uint32_t>(static_cast<std::uint64_t>(term.mantissa) << shift);
  return {bit >> 5, low, upper & 0xffffffff, upper >> 32};
}

class ExactSum {
 public:
  // Limb i weighs 2^(32 i + kLeastExponent). Their spare bits put off the carries.
  using Limbs = std::array<std::int64_t, Digits::kLimbs>;

  void add(Term term) {
    if (term.mantissa == 0) return;
    const Digits digits = digits_of(term);
    limbs_[digits.first_limb] += digits.low;
    limbs_[digits.first_limb + 1] += digits.middle;
    limbs_[digits.first_limb + 2] += digits.high;
    first_ = std::min(first_, digits.first_limb);
    end_ = std::max(end_, digits.first_limb + 3);
    if (++uncarried_ >= kCarryAfter) carry();
  }
  // From limbs that were filled elsewhere, each below 2^62 in magnitude.
  void add(const std::int64_t* limbs);
  void merge(const ExactSum& other);

  // The sum divided by `divisor`, rounded once.
  double quotient(std::uint64_t divisor) const;
  // The square root of the sum rounded to 53 bits. The sum must not be negative.
  Scaled root() const;

  friend bool operator==(ExactSum a, ExactSum b) {
    a.carry();
    b.carry();
    return a.limbs_ == b.limbs_;
  }

 private:
  static constexpr std::uint32_t kCarryAfter = 1U << 28;

  void carry();

  // Rounds the sum over `divisor` to 53 bits, ties to even, with no bit below 2^least_exponent.
  Scaled rounded(std::uint64_t divisor, int least_exponent) const;

  Limbs limbs_{};
  // All other limbs are zero. Most sums use a few, so merging touches little memory.
  int first_ = Digits::kLimbs;
  int end_ = 0;
  std::uint32_t uncarried_ = 0;
};

}  // namespace repdiff
