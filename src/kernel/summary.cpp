#include "kernel/summary.h"

#include <algorithm>

namespace repdiff {

void ExponentCounts::extend_to(int exponent) {
  if (counts_.empty()) least_ = exponent;
  if (exponent < least_) {
    counts_.insert(counts_.begin(), least_ - exponent, 0);
    least_ = exponent;
  } else if (static_cast<std::size_t>(exponent - least_) >= counts_.size()) {
    counts_.resize(exponent - least_ + 1);
  }
}

std::span<std::uint64_t> ExponentCounts::from(int least, int greatest) {
  extend_to(least);
  extend_to(greatest);
  return std::span(counts_).subspan(least - least_, greatest - least + 1);
}

void ExponentCounts::merge(const ExponentCounts& other) {
  int exponent = other.least_;
  for (const std::uint64_t count : other.counts_) add(exponent++, count);
}

std::uint64_t ExponentCounts::above(int exponent) const {
  std::uint64_t total = 0;
  int at = least_;
  for (const std::uint64_t count : counts_) {
    if (at++ > exponent) total += count;
  }
  return total;
}

void Summary::merge(const Summary& other) {
  count += other.count;
  compared += other.compared;
  differing += other.differing;
  mismatched += other.mismatched;
  non_finite += other.non_finite;
  same_bits = same_bits && other.same_bits;

  min_diff = std::min(min_diff, other.min_diff);
  max_diff = std::max(max_diff, other.max_diff);
  max_distance = std::max(max_distance, other.max_distance);
  for (int width = 0; width < kWidths; ++width) {
    histogram[width] += other.histogram[width];
    tail[width] += other.tail[width];
  }
  for (int kind = 0; kind < kSumKinds; ++kind) sums[kind].merge(other.sums[kind]);
  for (int kind = 0; kind < kArgmaxKinds; ++kind) {
    const Argmax& argmax = other.argmaxes[kind];
    if (argmaxes[kind].yields_to(argmax.key, argmax.position)) argmaxes[kind] = argmax;
  }

  beyond += other.beyond;
  significant += other.significant;
  significant_exponents += other.significant_exponents;
  over_limit.merge(other.over_limit);
  whole = whole && other.whole;
  least_a = std::min(least_a, other.least_a);
  greatest_a = std::max(greatest_a, other.greatest_a);
}

}  // namespace repdiff
