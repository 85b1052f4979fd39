#include "kernel/exact_sum.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

namespace repdiff {
namespace {

__extension__ using Uint128 = unsigned __int128;

// Leaves every limb but the last, which keeps the sign, in [0, 2^32).
void propagate_carries(std::span<std::int64_t> limbs) {
  std::int64_t carry = 0;
  for (std::size_t i = 0; i + 1 < limbs.size(); ++i) {
    carry += limbs[i];
    limbs[i] = carry & 0xffffffff;
    carry >>= 32;
  }
  limbs.back() += carry;
}

}  // namespace

Scaled ExactSum::rounded(std::uint64_t divisor, int least_exponent) const {
  if (first_ >= end_) return {0, 0};
  // Carries go no further than two limbs above those in use.
  const auto* first = limbs_.begin() + first_;
  const auto* last = limbs_.begin() + std::min(end_ + 2, Digits::kLimbs);
  Limbs copy;
  const std::span<std::int64_t> limbs(copy.begin(), std::copy(first, last, copy.begin()));
  propagate_carries(limbs);
  const bool negative = limbs.back() < 0;
  if (negative) {
    for (std::int64_t& limb : limbs) limb = -limb;
    propagate_carries(limbs);
  }
  auto limb = static_cast<int>(limbs.size());
  while (limb > 0 && limbs[limb - 1] == 0) --limb;
  if (limb == 0) return {0, 0};

  // Long division, until the quotient has bits to spare.
  Uint128 quotient = 0;
  Uint128 remainder = 0;
  while (quotient >> 64 == 0) {
    --limb;
    remainder = remainder << 32 | static_cast<std::uint64_t>(limb >= 0 ? limbs[limb] : 0);
    quotient = quotient << 32 | remainder / divisor;
    remainder %= divisor;
  }
  const bool inexact =
      remainder != 0 || std::any_of(limbs.begin(), limbs.begin() + std::max(limb, 0),
                                    [](std::int64_t digit) { return digit != 0; });

  const int exponent = 32 * (limb + first_) + Digits::kLeastExponent;
  const int width =
      64 + static_cast<int>(std::bit_width(static_cast<std::uint64_t>(quotient >> 64)));
  const int dropped = std::max(width - 53, least_exponent - exponent);
  if (dropped > width) return {0, 0};
  auto kept = static_cast<std::uint64_t>(quotient >> dropped);
  const Uint128 half = Uint128{1} << (dropped - 1);
  const Uint128 rest = quotient & (2 * half - 1);
  if (rest > half || (rest == half && (inexact || kept % 2 == 1))) ++kept;
  const auto magnitude = static_cast<double>(kept);
  return {negative && kept != 0 ? -magnitude : magnitude, exponent + dropped};
}

void ExactSum::carry() {
  propagate_carries(limbs_);
  first_ = 0;
  end_ = Digits::kLimbs;
  uncarried_ = 0;
}

void ExactSum::add(const std::int64_t* limbs) {
  for (std::size_t i = 0; i < limbs_.size(); ++i) limbs_[i] += limbs[i];
  carry();
}

void ExactSum::merge(const ExactSum& other) {
  for (int i = other.first_; i < other.end_; ++i) limbs_[i] += other.limbs_[i];
  first_ = std::min(first_, other.first_);
  end_ = std::max(end_, other.end_);
  uncarried_ += other.uncarried_ + 1;
  if (uncarried_ >= kCarryAfter) carry();
}

double ExactSum::quotient(std::uint64_t divisor) const {
  return rounded(divisor, -1074).to_double();
}

Scaled ExactSum::root() const {
  const Scaled sum = rounded(1, std::numeric_limits<int>::min() / 2);
  const int odd = sum.exponent & 1;
  return {std::sqrt(std::ldexp(sum.value, odd)), (sum.exponent - odd) / 2};
}

}  // namespace repdiff
