// What one pair adds to a summary, for host and device. A Sink is where it goes: a Summary on the
// host, a block's shared memory on a GPU.
#pragma once

#include <cstdint>

#include "kernel/element.h"
#include "kernel/summary.h"

namespace repdiff {

// What is measured of a finite pair.
struct MeasuredPair {
  Scaled d;
  Scaled s;
  double a;
  double size;  // max(|a|, |b|)
  std::uint64_t distance;
  std::uint64_t tail_distance;
  bool whole;
};

REPDIFF_SHARED MeasuredPair measure_pair(const KernelConfig& config, double a, double b) {
  const bool tail = config.tracks_tail;
  return {sum_of(a, -b),
          sum_of(a, b),
          a,
          larger_magnitude(a, b),
          distance(config.distance_unit, a, b),
          tail ? distance({config.tail_type, 0}, a, b) : 0,
          tail && is_small_whole(config.tail_type, a) && is_small_whole(config.tail_type, b)};
}

// Enough for tally_records, if a - b cannot overflow.
REPDIFF_SHARED MeasuredPair measure_ordinary_pair(double a, double b, std::uint64_t distance) {
  return {{a - b, 0}, {a + b, 0}, a, larger_magnitude(a, b), distance, 0, false};
}

// The part that most pairs do not affect: the extremes, the Limits and the Threshold.
template <class Sink>
REPDIFF_SHARED void tally_records(Sink& sink, const KernelConfig& config, const MeasuredPair& pair,
                                  std::uint64_t position) {
  const std::uint64_t key = magnitude_key(pair.d);
  sink.include_diff((pair.d.exponent == 0 ? pair.d.value : 2 * pair.d.value) + 0.0);
  sink.include_distance(pair.distance);
  sink.offer(kGreatestDiff, key, position);
  if (config.tracks_range) sink.include_reference(pair.a);
  if (pair.d.value == 0) return;

  const double relative = relative_difference(pair.d, pair.size);
  sink.offer(kGreatestRelative, magnitude_key({relative, 0}), position);
  if (is_beyond(config.limits, pair.d, relative, pair.distance)) {
    sink.count_beyond();
    sink.offer(kGreatestBeyond, key, position);
  }
  if (is_over_limit(config.threshold, pair.size, relative)) {
    sink.count_over_limit(excusing_exponent(config.threshold.unit, pair.d));
    sink.offer(kGreatestOverLimit, key, position);
  }
}

// All but Summary::same_bits.
template <class Sink>
REPDIFF_SHARED void tally_finite(Sink& sink, const KernelConfig& config, const MeasuredPair& pair,
                                 std::uint64_t position) {
  tally_records(sink, config, pair, position);
  sink.count_compared(bit_width(pair.distance));
  sink.add(kSquaredSums, square_of(pair.s));
  if (config.tracks_tail && !pair.whole) sink.mark_fractional();
  if (pair.d.value == 0) return;

  sink.count_differing();
  sink.add(kDiffs, term_of(pair.d));
  sink.add(kSquaredDiffs, square_of(pair.d));
  if (config.threshold.on && pair.size >= config.threshold.flush_below) {
    sink.count_significant(exponent_of(pair.size));
    if (pair.tail_distance != 0) sink.count_tail(bit_width(pair.tail_distance));
  }
}

// A pair that is not finite on both sides.
template <class Sink>
REPDIFF_SHARED void tally_non_finite(Sink& sink, bool mismatch, bool both_masked,
                                     std::uint64_t position) {
  if (mismatch) {
    sink.count_mismatch();
    sink.offer(kFirstMismatch, 1, position);
  } else if (!both_masked) {
    sink.count_non_finite();
    sink.offer(kFirstNonFinite, 1, position);
  }
}

template <class Sink>
REPDIFF_SHARED void tally_pair(Sink& sink, const KernelConfig& config, Decoded a, Decoded b,
                               std::uint64_t position) {
  if (std::isfinite(a.value) && std::isfinite(b.value)) {
    tally_finite(sink, config, measure_pair(config, a.value, b.value), position);
  } else {
    tally_non_finite(sink, is_mismatch(a.value, b.value), a.masked && b.masked, position);
  }
}

// Pairs whose relative difference is below this can set no record and exceed no relative limit.
REPDIFF_SHARED double relative_threshold(const KernelConfig& config, double record) {
  if (config.threshold.on && config.threshold.rtol < record) record = config.threshold.rtol;
  const Limits& limits = config.limits;
  return limits.on && limits.rtol > 0 && limits.rtol < record ? limits.rtol : record;
}

// |d| * this > max(|a|, |b|) finds, without dividing, all pairs that may reach the threshold.
template <class Float>
REPDIFF_SHARED Float gate_factor(double threshold) {
  return static_cast<Float>(1 / threshold) * Float(sizeof(Float) == 4 ? 1 + 0x1p-21 : 1 + 0x1p-50);
}

// Between these powers of two, squares and the anchors that split them are normal doubles. The
// vector and GPU paths leave other values to the functions above.
constexpr int kLeastOrdinary = -450;
constexpr int kGreatestOrdinary = 500;

}  // namespace repdiff
