// The result of one pass over pairs of values. Merging is associative and commutative, so blocks,
// tiles, threads and devices may divide the work in any way.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <tuple>
#include <vector>

#include "kernel/exact_sum.h"
#include "repdiff/dtype.h"

namespace repdiff {

// An element as it was read, kept for the report.
struct Sample {
  double number = 0;
  bool masked = false;
  // What `stored` is a value of; f64 if it is only a packed code.
  DType plain_type = DType::f64;
  // In host order; only f128 uses the second word.
  std::array<std::uint64_t, 2> stored{};
};

REPDIFF_SHARED bool outranks(std::uint64_t key, std::uint64_t position, std::uint64_t other_key,
                             std::uint64_t other_position) {
  return key > other_key || (key == other_key && position < other_position);
}

// The position with the greatest key, the lowest such position on a tie.
struct Argmax {
  std::uint64_t key = 0;  // 0 while nothing was offered
  std::uint64_t position = 0;
  Sample a;
  Sample b;

  bool found() const { return key != 0; }
  bool yields_to(std::uint64_t other_key, std::uint64_t other_position) const {
    return outranks(other_key, other_position, key, position);
  }
  void offer(std::uint64_t other_key, std::uint64_t other_position) {
    if (!yields_to(other_key, other_position)) return;
    key = other_key;
    position = other_position;
  }
  // What magnitude_key was made from.
  double magnitude() const { return found() ? bits_as<double>(key - 1) : 0; }
};

enum ArgmaxKind : std::uint8_t {
  kFirstMismatch,
  kFirstNonFinite,
  kGreatestDiff,
  kGreatestRelative,
  kGreatestBeyond,
  kGreatestOverLimit,
  kArgmaxKinds
};

enum SumKind : std::uint8_t { kDiffs, kSquaredDiffs, kSquaredSums, kSumKinds };

// Counts by a binary exponent, of which few occur at a time.
class ExponentCounts {
 public:
  void add(int exponent, std::uint64_t count) {
    if (count == 0) return;
    if (static_cast<std::size_t>(exponent - least_) >= counts_.size()) extend_to(exponent);
    counts_[exponent - least_] += count;
  }
  // The counts from one exponent to another, both of which the caller must add to.
  std::span<std::uint64_t> from(int least, int greatest);
  void merge(const ExponentCounts& other);
  std::uint64_t above(int exponent) const;
  std::uint64_t total() const { return above(std::numeric_limits<int>::min()); }

  // For sending to another process.
  auto parts() { return std::tie(least_, counts_); }

  friend bool operator==(const ExponentCounts&, const ExponentCounts&) = default;

 private:
  void extend_to(int exponent);

  int least_ = 0;
  std::vector<std::uint64_t> counts_;
};

// Counts by the bit width of a distance.
constexpr int kWidths = 65;
using Histogram = std::array<std::uint64_t, kWidths>;

struct Summary {
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  std::uint64_t count = 0;
  std::uint64_t compared = 0;
  std::uint64_t differing = 0;
  std::uint64_t mismatched = 0;
  // Positions that match, but hold an unmasked NaN or infinity.
  std::uint64_t non_finite = 0;
  bool same_bits = true;

  double min_diff = kInfinity;
  double max_diff = -kInfinity;
  std::uint64_t max_distance = 0;
  Histogram histogram{};
  std::array<ExactSum, kSumKinds> sums{};
  std::array<Argmax, kArgmaxKinds> argmaxes{};

  // For KernelConfig::limits.
  std::uint64_t beyond = 0;

  // For KernelConfig::threshold. The *significant* pairs are those that differ and are not flushed.
  std::uint64_t significant = 0;
  std::int64_t significant_exponents = 0;  // the sum of exponent_of(max(|a|, |b|))
  ExponentCounts over_limit;

  // For KernelConfig::tracks_tail: the significant pairs' nonzero distances in the reference's own
  // type, and whether all values are small whole numbers.
  Histogram tail{};
  bool whole = true;

  // For KernelConfig::tracks_range.
  double least_a = kInfinity;
  double greatest_a = -kInfinity;

  void merge(const Summary& other);

  // Renumbers the positions. `new_position` must keep their order.
  template <class Map>
  void relocate(Map new_position) {
    for (Argmax& argmax : argmaxes) {
      if (argmax.found()) argmax.position = new_position(argmax.position);
    }
  }
};

}  // namespace repdiff
