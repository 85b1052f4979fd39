// The greatest magnitude and difference, as scalar::find_maxima defines them.

HWY_BEFORE_NAMESPACE();
namespace repdiff::simd::HWY_NAMESPACE {

static_assert(kPadding <= scalar::kMaximaSlack);

template <class T>
struct LaneMaxima {
  Vec<T> magnitude;
  Vec<T> diff;

  // Returns the pairs' own.
  HWY_INLINE LaneMaxima add(Vec<T> x, Vec<T> y) {
    const auto limit = splat(static_cast<T>(kLeastFillValue));
    const auto size = hn::Abs(x);
    const auto gap = hn::Abs(hn::Sub(x, y));
    const auto counts = hn::And(hn::Lt(size, limit), hn::Lt(gap, limit));
    const LaneMaxima own{hn::IfThenElseZero(counts, size), hn::IfThenElseZero(counts, gap)};
    magnitude = hn::Max(magnitude, own.magnitude);
    diff = hn::Max(diff, own.diff);
    return own;
  }
};

template <class T>
HWY_INLINE void raise_each(Vec<T> values, double* each) {
  const Tag<double> wide;
  const auto raise = [&](Vec<double> own, double* at)
                         HWY_ATTR { hn::StoreU(hn::Max(hn::LoadU(wide, at), own), wide, at); };
  if constexpr (sizeof(T) == 8) {
    raise(values, each);
  } else {
    const hn::Half<Tag<T>> half;
    raise(hn::PromoteTo(wide, hn::LowerHalf(half, values)), each);
    raise(hn::PromoteTo(wide, hn::UpperHalf(half, values)), each + kLanes<double>);
  }
}

// The padding is zeros, which raise nothing. False if the block needs the scalar path.
template <class T>
HWY_INLINE bool add_maxima(const Pairing& pairing, const void* a, const void* b, std::size_t count,
                           double* magnitudes, double* diffs, LaneMaxima<T>& all) {
  BlockArray<T> decoded_a;
  BlockArray<T> decoded_b;
  const T* x = block_values(pairing.a, pairing.a.missing_count > 0, a, count, decoded_a);
  const T* y = block_values(pairing.b, pairing.b.missing_count > 0, b, count, decoded_b);
  if (x == nullptr || y == nullptr) return false;
  LaneMaxima<T> block = all;
  for (std::size_t i = 0; i < count; i += kLanes<T>) {
    const LaneMaxima<T> own = block.add(hn::LoadU(Tag<T>(), x + i), hn::LoadU(Tag<T>(), y + i));
    if (magnitudes == nullptr) continue;
    raise_each<T>(own.magnitude, magnitudes + i);
    raise_each<T>(own.diff, diffs + i);
  }
  all = block;
  return true;
}

template <class T>
Maxima find_maxima_as(const Pairing& pairing, const void* a, const void* b, std::size_t count,
                      double* magnitudes, double* diffs) {
  LaneMaxima<T> all{splat(T{0}), splat(T{0})};
  for (std::size_t done = 0, length = 0; done < count; done += length) {
    // A short end would have to be copied, and it does no harm to take some pairs twice.
    if (count - done < kPadding && count >= kPadding) done = count - kPadding;
    length = count < kPadding ? count : std::min(kBlock, (count - done) / kPadding * kPadding);
    const std::size_t offset = magnitudes != nullptr ? done : 0;
    if (!add_maxima(pairing, advanced(a, pairing.a.type, done), advanced(b, pairing.b.type, done),
                    length, magnitudes + offset, diffs + offset, all))
      return scalar::find_maxima(pairing, a, b, count, magnitudes, diffs);
  }
  return {hn::GetLane(hn::MaxOfLanes(Tag<T>(), all.magnitude)),
          hn::GetLane(hn::MaxOfLanes(Tag<T>(), all.diff))};
}

inline Maxima find_maxima(const Pairing& pairing, const void* a, const void* b, std::size_t count,
                          double* magnitudes, double* diffs) {
  if (pairing.a.type == DType::f128 || pairing.b.type == DType::f128)
    return scalar::find_maxima(pairing, a, b, count, magnitudes, diffs);
  return scalar::fit_float(pairing)
             ? find_maxima_as<float>(pairing, a, b, count, magnitudes, diffs)
             : find_maxima_as<double>(pairing, a, b, count, magnitudes, diffs);
}

}  // namespace repdiff::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
