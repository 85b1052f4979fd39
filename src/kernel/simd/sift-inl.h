// Takes out of a block what the other stages cannot handle, and accounts for it.

#include "kernel/scalar.h"

HWY_BEFORE_NAMESPACE();
namespace repdiff::simd::HWY_NAMESPACE {

// A differing pair that lies wholly below this is not an ordinary significant one.
template <class T>
T least_significant(const Gauge& gauge) {
  return std::max(static_cast<T>(gauge.screen.flush_below), std::numeric_limits<T>::min());
}

template <class T>
HWY_INLINE Mask<T> is_finite_pair(Vec<T> a, Vec<T> b) {
  return hn::And(hn::Lt(hn::Abs(a), splat(kInfinity<T>)), hn::Lt(hn::Abs(b), splat(kInfinity<T>)));
}

template <class T>
HWY_INLINE Mask<T> is_nan_pair(Vec<T> a, Vec<T> b) {
  return hn::And(hn::IsNaN(a), hn::IsNaN(b));
}

template <class T>
HWY_INLINE Mask<T> is_mismatched_pair(Vec<T> a, Vec<T> b) {
  return hn::Not(hn::Or(hn::Or(is_finite_pair<T>(a, b), is_nan_pair<T>(a, b)), hn::Eq(a, b)));
}

// For finite values: whether they are too large or too small for the vector stages.
template <class T>
HWY_INLINE Mask<T> is_extreme_pair(Vec<T> a, Vec<T> b, Vec<T> least_significant) {
  const auto size = hn::Max(hn::Abs(a), hn::Abs(b));
  const auto flushed = hn::AndNot(hn::Eq(a, b), hn::Lt(size, least_significant));
  if constexpr (sizeof(T) == 4) {
    return flushed;
  } else {
    const auto tiny =
        hn::AndNot(hn::Eq(size, splat(0.0)), hn::Lt(size, splat(power_of_two(kLeastOrdinary))));
    return hn::Or(hn::Or(flushed, tiny), hn::Gt(size, splat(power_of_two(kGreatestOrdinary))));
  }
}

// Copies the block with (0, 0) in place of each pair that is not finite, and counts those.
template <class T>
HWY_NOINLINE Block<T> sift_non_finite(Summary& summary, const Block<T>& block, bool masks_occur,
                                      T* HWY_RESTRICT kept_a, T* HWY_RESTRICT kept_b) {
  const Tag<T> d;
  const auto [all_a, all_b, padded, valid, first_position] = block;
  std::size_t finite = 0;
  std::size_t nan_pairs = 0;
  std::size_t masked_pairs = 0;
  for (std::size_t i = 0; i < padded; i += kLanes<T>) {
    const auto a = load(all_a + i);
    const auto b = load(all_b + i);
    const auto keep = is_finite_pair<T>(a, b);
    hn::Store(hn::IfThenElseZero(keep, a), d, kept_a + i);
    hn::Store(hn::IfThenElseZero(keep, b), d, kept_b + i);
    finite += hn::CountTrue(d, keep);
    if (masks_occur) {
      masked_pairs += hn::CountTrue(d, is_mask_pattern<T>(hn::And(a, b)));
    } else {
      nan_pairs += hn::CountTrue(d, is_nan_pair<T>(a, b));
    }
  }

  const std::size_t removed = padded - finite;
  const auto mismatched_at = [&](std::size_t i) HWY_ATTR {
    return is_mismatched_pair<T>(load(block.a + i), load(block.b + i));
  };
  std::size_t mismatched = 0;
  if (removed > nan_pairs + masked_pairs) {
    for (std::size_t i = 0; i < padded; i += kLanes<T>) {
      mismatched += hn::CountTrue(d, mismatched_at(i));
    }
  }
  if (mismatched > 0) {
    summary.mismatched += mismatched;
    offer_first<T>(summary.spots[kFirstMismatch], 1, block, mismatched_at);
  }
  if (removed > mismatched + masked_pairs) {
    summary.non_finite += removed - mismatched - masked_pairs;
    offer_first<T>(summary.spots[kFirstNonFinite], 1, block, [&](std::size_t i) HWY_ATTR {
      const auto a = load(block.a + i);
      const auto b = load(block.b + i);
      const auto other = hn::Or(is_finite_pair<T>(a, b), mismatched_at(i));
      return hn::Not(masks_occur ? hn::Or(other, is_mask_pattern<T>(hn::And(a, b))) : other);
    });
  }
  return {kept_a, kept_b, padded, valid - removed, first_position};
}

// Hands extreme pairs to the scalar path, and puts (0, 0) in their place. Returns their number.
template <class T>
HWY_NOINLINE std::size_t sift_extreme(Summary& summary, const Gauge& gauge, const Block<T>& block,
                                      T* a, T* b) {
  const auto least = splat(least_significant<T>(gauge));
  std::size_t removed = 0;
  for (std::size_t first = 0; first < block.padded; first += kLanes<T>) {
    const auto extreme = is_extreme_pair<T>(load(a + first), load(b + first), least);
    for_each_lane<T>(extreme, first, [&](std::size_t i) {
      scalar::add_finite(summary, gauge, a[i], b[i], block.first_position + i);
      a[i] = b[i] = 0;
      ++removed;
    });
  }
  return removed;
}

}  // namespace repdiff::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
