// The exact pass: all that needs each relative difference, which is its maximum, the Limits and the
// Threshold. Most blocks skip it, since the first pass shows that none of their pairs can matter.

#include "kernel/scalar.h"

HWY_BEFORE_NAMESPACE();
namespace repdiff::simd::HWY_NAMESPACE {

template <class T>
HWY_NOINLINE void exact_pass_few(Summary& summary, const KernelConfig& config,
                                 const Block<T>& block, const BitsOf<T>* distances,
                                 double threshold, std::size_t candidates) {
  const RelativeGate<T> gate(threshold);
  for (std::size_t first = 0; first < block.padded && candidates > 0; first += kPadding) {
    std::uint64_t chosen = 0;
#pragma GCC unroll 16
    for (std::size_t k = 0; k < kPadding; k += kLanes<T>) {
      const PairView<T> pair(load(block.a + first + k), load(block.b + first + k));
      chosen |= lanes_of<T>(gate(pair.abs_diff, pair.large)) << k;
    }
    for_each_bit(chosen, first, [&](std::size_t i) {
      scalar::add_records(summary, config, block.a[i], block.b[i], distances[i], block.position(i));
      --candidates;
    });
  }
}

// `diffs` holds |d|, from `least` to `greatest`, for the pairs over the limit, and 0 for the rest.
template <class T>
HWY_NOINLINE void count_over_limit(ExponentCounts& over_limit, T unit, const T* diffs,
                                   std::size_t padded, T least, T greatest) {
  using Bits = BitsOf<T>;
  // Bucket k stands for the excusing exponent `below` + k, and bucket 0 for the other pairs.
  const int below = excusing_exponent(unit, {least, 0}) - 1;
  const int buckets = excusing_exponent(unit, {greatest, 0}) - below;
  const Bits origin = bits_as<Bits>(unit) + (static_cast<Bits>(below - 1) << kMantissa<T>)+1;
  const auto bucket_at = [&](std::size_t i) HWY_ATTR {
    const auto diff = hn::Max(load(diffs + i), splat(bits_as<T>(origin)));
    return hn::ShiftRight<kMantissa<T>>(hn::Sub(bits_of(diff), splat(origin)));
  };

  constexpr int kFewBuckets = 80;
  if (buckets <= kFewBuckets) {
    BlockArray<std::int8_t> bytes;
    gather_bytes<Bits>(padded, bucket_at, bytes.data());
    count_buckets(
        bytes.data(), padded, buckets, padded, [](int k) { return k; },
        [&](int k, std::size_t count) { over_limit.add(below + k, count); });
    return;
  }
  BlockArray<Bits> bucket_of;
#pragma GCC unroll 2
  for (std::size_t i = 0; i < padded; i += kLanes<T>) {
    hn::Store(bucket_at(i), Tag<Bits>(), &bucket_of[i]);
  }
  // Neighbours often share a bucket, and would wait for each other in a single table.
  std::array<std::array<std::uint32_t, kExcuseCount>, 2> counts;
  for (auto& table : counts) std::fill_n(table.begin(), buckets + 1, 0);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < padded; i += 2) {
    ++counts[0][bucket_of[i]];
    ++counts[1][bucket_of[i + 1]];
  }
  const std::span<std::uint64_t> totals = over_limit.from(below + 1, below + buckets);
  for (std::size_t k = 0; k < totals.size(); ++k) totals[k] += counts[0][k + 1] + counts[1][k + 1];
}

// Counts the pairs over the limit without widening or dividing. False, with nothing counted, if a
// pair may set a record, or is so near a boundary that rounding could put it on the wrong side.
template <class T>
HWY_NOINLINE bool count_over_limit_roughly(Summary& summary, const Threshold& threshold,
                                           const Block<T> block) {
  using Bits = BitsOf<T>;
  const RelativeGate<T> may_be_record(summary.argmaxes[kGreatestRelative].magnitude());
  const RelativeGate<T> may_be_over_limit(threshold.rtol);
  const RelativeGate<T> is_surely_over_limit(threshold.rtol * (1 + 0x1p-19));
  const auto unit = static_cast<T>(threshold.unit);
  BlockArray<T> diffs;
  auto uncertain = hn::MaskFromVec(splat(T{0}));
  auto greatest = splat(T{0});
  auto least = splat(kInfinity<T>);
#pragma GCC unroll 2
  for (std::size_t i = 0; i < block.padded; i += kLanes<T>) {
    const PairView<T> pair(load(block.a + i), load(block.b + i));
    const auto is_over = may_be_over_limit(pair.abs_diff, pair.large);
    const auto diff = hn::IfThenElseZero(is_over, pair.abs_diff);
    hn::Store(diff, Tag<T>(), &diffs[i]);
    greatest = hn::Max(greatest, diff);
    least = hn::Min(least, hn::Or(diff, hn::IfThenZeroElse(is_over, splat(kInfinity<T>))));
    uncertain = hn::Or(uncertain,
                       hn::Or(may_be_record(pair.abs_diff, pair.large),
                              hn::Xor(is_over, is_surely_over_limit(pair.abs_diff, pair.large))));
    if constexpr (sizeof(T) == 4) {
      // Rounding keeps the order of |d| and unit * 2^k, unless it makes them equal.
      const auto mantissas =
          hn::ShiftLeft<32 - kMantissa<T>>(hn::Xor(bits_of(diff), bits_of(splat(unit))));
      uncertain = hn::Or(uncertain, hn::RebindMask(Tag<T>(), hn::Eq(mantissas, splat(Bits{0}))));
    }
  }
  const T most = greatest_lane(greatest);
  const T fewest = least_lane(least);
  const auto record = static_cast<T>(summary.argmaxes[kGreatestOverLimit].magnitude());
  if (!hn::AllFalse(Tag<T>(), uncertain) || most >= record ||
      fewest < 8 * std::numeric_limits<T>::min())
    return false;
  if (most > 0)
    count_over_limit(summary.over_limit, unit, diffs.data(), block.padded, fewest, most);
  return true;
}

// is_beyond and is_over_limit of element.h, for pairs that are not flushed.
template <class T>
class ExactPass {
 public:
  struct Measures {
    Vec<double> abs_diff;
    Vec<double> relative;
  };

  ExactPass(const KernelConfig& config, const Block<T>& block, const BitsOf<T>* distances)
      : block_(block),
        limits_(config.limits),
        threshold_rtol_(config.threshold.rtol),
        distances_(distances) {}

  HWY_INLINE Measures measure(std::size_t i) const {
    const auto a = load_doubles(block_.a + i);
    const auto b = load_doubles(block_.b + i);
    const auto abs_diff = hn::Abs(hn::Sub(a, b));
    const auto size = hn::Max(hn::Max(hn::Abs(a), hn::Abs(b)), splat(0x1p-1022));
    return {abs_diff, hn::Div(abs_diff, size)};
  }

  HWY_INLINE Mask<double> is_over(const Measures& m) const {
    return hn::Gt(m.relative, splat(threshold_rtol_));
  }

  HWY_INLINE Mask<double> beyond(const Measures& m, std::size_t i) const {
    const auto exceeds =
        hn::And(hn::Gt(m.abs_diff, splat(limits_.atol)), hn::Gt(m.relative, splat(limits_.rtol)));
    if (limits_.least_distance == 0) return exceeds;
    const auto near = hn::Lt(distances_at(i), splat(limits_.least_distance));
    return hn::AndNot(hn::RebindMask(Tag<double>(), near), exceeds);
  }

 private:
  HWY_INLINE Vec<std::uint64_t> distances_at(std::size_t i) const {
    const auto stored = hn::LoadU(hn::Rebind<BitsOf<T>, Tag<double>>(), distances_ + i);
    if constexpr (sizeof(T) == 8) {
      return stored;
    } else {
      return hn::PromoteTo(Tag<std::uint64_t>(), stored);
    }
  }

  Block<T> block_;
  Limits limits_;
  double threshold_rtol_;
  const BitsOf<T>* distances_;
};

template <class T>
HWY_NOINLINE void exact_pass_all(Summary& summary, const KernelConfig& config,
                                 const Block<T>& block, const BitsOf<T>* distances,
                                 bool may_be_beyond) {
  const Tag<double> d;
  const ExactPass<T> exact_pass(config, block, distances);
  const bool has_threshold = config.threshold.on;
  const std::size_t padded = block.padded;
  BlockArray<double> over_limit_diffs;
  std::size_t beyond = 0;
  auto greatest_relative = hn::Zero(d);
  auto greatest_over_limit = hn::Zero(d);
  auto least_over_limit = splat(kInfinity<double>);
  auto greatest_beyond = hn::Zero(d);
#pragma GCC unroll 2
  for (std::size_t i = 0; i < padded; i += kLanes<double>) {
    const auto m = exact_pass.measure(i);
    greatest_relative = hn::Max(greatest_relative, m.relative);
    if (has_threshold) {
      const auto chosen = exact_pass.is_over(m);
      const auto diff = hn::IfThenElseZero(chosen, m.abs_diff);
      hn::Store(diff, d, &over_limit_diffs[i]);
      greatest_over_limit = hn::Max(greatest_over_limit, diff);
      least_over_limit =
          hn::Min(least_over_limit, hn::IfThenElse(chosen, diff, splat(kInfinity<double>)));
    }
    if (may_be_beyond) {
      const auto chosen = exact_pass.beyond(m, i);
      greatest_beyond = hn::Max(greatest_beyond, hn::IfThenElseZero(chosen, m.abs_diff));
      beyond += hn::CountTrue(d, chosen);
    }
  }

  const auto offer = [&](ArgmaxKind kind, Vec<double> lanes, auto candidate_at) HWY_ATTR {
    const double record = greatest_lane(lanes);
    if (record == 0) return;
    offer_first<double>(summary.argmaxes[kind], magnitude_key({record, 0}), block,
                        [&](std::size_t i) HWY_ATTR {
                          return hn::Eq(candidate_at(exact_pass.measure(i), i), splat(record));
                        });
  };
  offer(kGreatestRelative, greatest_relative,
        [](const auto& m, std::size_t) HWY_ATTR { return m.relative; });
  offer(kGreatestOverLimit, greatest_over_limit, [&](const auto& m, std::size_t) HWY_ATTR {
    return hn::IfThenElseZero(exact_pass.is_over(m), m.abs_diff);
  });
  offer(kGreatestBeyond, greatest_beyond, [&](const auto& m, std::size_t i) HWY_ATTR {
    return hn::IfThenElseZero(exact_pass.beyond(m, i), m.abs_diff);
  });
  summary.beyond += beyond;
  if (const double greatest = greatest_lane(greatest_over_limit); greatest > 0) {
    count_over_limit(summary.over_limit, config.threshold.unit, over_limit_diffs.data(), padded,
                     least_lane(least_over_limit), greatest);
  }
}

// `threshold` is the one that the first pass was given.
template <class T>
void run_exact_pass(Summary& summary, const KernelConfig& config, const Block<T>& block,
                    const BitsOf<T>* distances, const FirstPass& first_pass, double threshold,
                    double max_abs_diff, Backoff& rough_tries) {
  const Limits& limits = config.limits;
  const bool may_be_beyond =
      limits.on && max_abs_diff > limits.atol && first_pass.max_distance >= limits.least_distance;
  const bool many = first_pass.candidates > block.padded / 32;
  if (many && threshold > 0 && config.threshold.on && !may_be_beyond && rough_tries.is_due()) {
    const bool enough = count_over_limit_roughly(summary, config.threshold, block);
    rough_tries.record(enough);
    if (enough) return;
  }
  if (many || (may_be_beyond && limits.rtol == 0)) {
    exact_pass_all(summary, config, block, distances, may_be_beyond);
  } else if (first_pass.candidates > 0) {
    exact_pass_few(summary, config, block, distances, threshold, first_pass.candidates);
  }
}

}  // namespace repdiff::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
