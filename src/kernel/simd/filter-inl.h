// Takes out of a block what the other stages cannot handle, and accounts for it.

#include "kernel/scalar.h"

HWY_BEFORE_NAMESPACE();
namespace repdiff::simd::HWY_NAMESPACE {

// A differing pair that lies wholly below this is not an ordinary significant one.
template <class T>
T least_significant(const KernelConfig& config) {
  return std::max(static_cast<T>(config.threshold.flush_below), std::numeric_limits<T>::min());
}

template <class T>
HWY_INLINE Mask<T> is_finite_pair(Vec<T> a, Vec<T> b) {
  // Zero times anything else is NaN.
  const auto zero = splat(T{0});
  return hn::Eq(hn::Mul(a, zero), hn::Mul(b, zero));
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

// Moves the chosen lanes to the front. For up to eight lanes, the Compress of Highway 1.0.3 copies
// a whole table at each call.
template <class T>
HWY_INLINE std::array<Vec<T>, 2> compress(Mask<T> chosen, std::uint64_t lanes, Vec<T> a, Vec<T> b) {
  constexpr std::size_t kWords = kLanes<float>;
  if constexpr (8 < kLanes<T>) {
    return {hn::Compress(a, chosen), hn::Compress(b, chosen)};
  } else {
    alignas(64) static constexpr auto kSources = [] {
      std::array<std::array<std::int32_t, kWords>, 1 << kLanes<T>> table{};
      for (std::size_t set = 0; set < table.size(); ++set) {
        for (std::size_t word = 0, kept = 0; word < kWords; ++word) {
          if ((set >> (word * 4 / sizeof(T)) & 1) != 0)
            table[set][kept++] = static_cast<std::int32_t>(word);
        }
      }
      return table;
    }();
    const auto sources = hn::SetTableIndices(Tag<float>(), kSources[lanes].data());
    return {as<T>(hn::TableLookupLanes(as<float>(a), sources)),
            as<T>(hn::TableLookupLanes(as<float>(b), sources))};
  }
}

// Holds the pairs that are kept of a block, compacted so that the later stages have less to do.
template <class T>
class Compactor {
 public:
  // keep(i, a, b) must hold for the padding.
  template <class Keep>
  HWY_INLINE Block<T> keep_if(Block<T> block, Keep keep) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < block.padded; i += kLanes<T>) {
      block.after_a.fetch(i);
      const auto a = load(block.a + i);
      const auto b = load(block.b + i);
      const auto chosen = keep(i, a, b);
      const std::uint64_t lanes = lanes_of<T>(chosen);
      const auto [kept_a, kept_b] = compress<T>(chosen, lanes, a, b);
      hn::StoreU(kept_a, Tag<T>(), &a_[kept]);
      hn::StoreU(kept_b, Tag<T>(), &b_[kept]);
      origins_.note(i / kLanes<T>, kept, lanes);
      kept += hwy::PopCount(lanes);
    }
    for (std::size_t i = kept; i < kept + kPadding; i += kLanes<T>) {
      hn::StoreU(splat(T{0}), Tag<T>(), &a_[i]);
      hn::StoreU(splat(T{0}), Tag<T>(), &b_[i]);
    }
    origins_.finish(block.padded / kLanes<T>, block.origins);
    block.valid -= block.padded - kept;
    block.padded = hwy::RoundUpTo(block.valid, kPadding);
    block.a = a_.data();
    block.b = b_.data();
    block.origins = &origins_;
    return block;
  }

 private:
  BlockArray<T> a_;
  BlockArray<T> b_;
  Origins<T> origins_;
};

// Takes out the pairs that are not finite, and counts them.
template <class T>
HWY_NOINLINE Block<T> filter_non_finite(Summary& summary, const Block<T>& block, bool masks_occur,
                                        Compactor<T>& compactor) {
  const Tag<T> d;
  const std::size_t padded = block.padded;
  // Masked on both sides or, where there are no masks, NaN on both.
  auto alike = splat(BitsOf<T>{0});
  const Block<T> finite = compactor.keep_if(block, [&](std::size_t, Vec<T> a, Vec<T> b) HWY_ATTR {
    const auto both = masks_occur ? is_mask_pattern<T>(hn::And(a, b)) : is_nan_pair<T>(a, b);
    alike = hn::Sub(alike, bits_of(hn::VecFromMask(d, both)));
    return is_finite_pair<T>(a, b);
  });

  const std::size_t removed = block.valid - finite.valid;
  const std::size_t masked_pairs = masks_occur ? lane_total(alike) : 0;
  const auto mismatched_at = [&](std::size_t i) HWY_ATTR {
    return is_mismatched_pair<T>(load(block.a + i), load(block.b + i));
  };
  std::size_t mismatched = 0;
  if (removed > lane_total(alike)) {
    for (std::size_t i = 0; i < padded; i += kLanes<T>) {
      mismatched += hn::CountTrue(d, mismatched_at(i));
    }
  }
  if (mismatched > 0) {
    summary.mismatched += mismatched;
    offer_first<T>(summary.argmaxes[kFirstMismatch], 1, block, mismatched_at);
  }
  if (removed > mismatched + masked_pairs) {
    summary.non_finite += removed - mismatched - masked_pairs;
    offer_first<T>(summary.argmaxes[kFirstNonFinite], 1, block, [&](std::size_t i) HWY_ATTR {
      const auto a = load(block.a + i);
      const auto b = load(block.b + i);
      const auto other = hn::Or(is_finite_pair<T>(a, b), mismatched_at(i));
      return hn::Not(masks_occur ? hn::Or(other, is_mask_pattern<T>(hn::And(a, b))) : other);
    });
  }
  return finite;
}

// Takes out the extreme pairs, and hands them to the scalar path.
template <class T>
HWY_NOINLINE Block<T> filter_extreme(Summary& summary, const KernelConfig& config,
                                     const Block<T>& block, Compactor<T>& compactor) {
  const auto least = splat(least_significant<T>(config));
  return compactor.keep_if(block, [&](std::size_t first, Vec<T> a, Vec<T> b) HWY_ATTR {
    const auto extreme = is_extreme_pair<T>(a, b, least);
    for_each_bit(lanes_of<T>(extreme), first, [&](std::size_t i) {
      scalar::add_finite(summary, config, block.a[i], block.b[i], block.position(i));
    });
    return hn::Not(extreme);
  });
}

}  // namespace repdiff::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
