// The greatest magnitude and difference, as scalar::find_maxima defines them.

HWY_BEFORE_NAMESPACE();
namespace repdiff::simd::HWY_NAMESPACE {

static_assert(kPadding <= scalar::kMaximaSlack);

// The padding is zeros, which raise nothing.
template <bool kEachPair, class Load>
HWY_INLINE Maxima maxima_of_block(Load load_pair, std::size_t count, double* magnitudes,
                                  double* diffs) {
  const Tag<double> tag;
  const auto add = [&](std::size_t i, Vec<double>& magnitude, Vec<double>& diff) HWY_ATTR {
    Vec<double> x;
    Vec<double> y;
    load_pair(i, x, y);
    const auto own = hn::Abs(x);
    const auto gap = hn::Abs(hn::Sub(x, y));
    const auto counts = hn::Lt(hn::Add(own, gap), splat(scalar::kLeastFillValue));
    const auto raise = [&](Vec<double> value, Vec<double>& all, double* each) HWY_ATTR {
      value = hn::IfThenElseZero(counts, value);
      all = hn::Max(all, value);
      if (kEachPair) hn::StoreU(hn::Max(hn::LoadU(tag, each + i), value), tag, each + i);
    };
    raise(own, magnitude, magnitudes);
    raise(gap, diff, diffs);
  };
  // Two of each, so that no maximum waits for the one before.
  auto magnitude = hn::Zero(tag);
  auto diff = magnitude;
  auto other_magnitude = magnitude;
  auto other_diff = magnitude;
  for (std::size_t i = 0; i < count; i += 2 * kLanes<double>) {
    add(i, magnitude, diff);
    add(i + kLanes<double>, other_magnitude, other_diff);
  }
  return {hn::GetLane(hn::MaxOfLanes(tag, hn::Max(magnitude, other_magnitude))),
          hn::GetLane(hn::MaxOfLanes(tag, hn::Max(diff, other_diff)))};
}

template <class T>
Maxima find_maxima_as(const Pairing& pairing, const void* a, const void* b, std::size_t count,
                      double* magnitudes, double* diffs) {
  BlockArray<T> decoded_a;
  BlockArray<T> decoded_b;
  const T* x = block_values(pairing.a, pairing.a.missing_count > 0, a, count, decoded_a);
  const T* y = block_values(pairing.b, pairing.b.missing_count > 0, b, count, decoded_b);
  if (x == nullptr || y == nullptr)
    return scalar::find_maxima(pairing, a, b, count, magnitudes, diffs);
  const auto load_pair = [x, y](std::size_t i, Vec<double>& of_a, Vec<double>& of_b) HWY_ATTR {
    const hn::Rebind<T, Tag<double>> stored;
    if constexpr (sizeof(T) == 8) {
      of_a = hn::LoadU(stored, x + i);
      of_b = hn::LoadU(stored, y + i);
    } else {
      of_a = hn::PromoteTo(Tag<double>(), hn::LoadU(stored, x + i));
      of_b = hn::PromoteTo(Tag<double>(), hn::LoadU(stored, y + i));
    }
  };
  return magnitudes != nullptr ? maxima_of_block<true>(load_pair, count, magnitudes, diffs)
                               : maxima_of_block<false>(load_pair, count, nullptr, nullptr);
}

inline Maxima find_maxima(const Pairing& pairing, const void* a, const void* b, std::size_t count,
                          double* magnitudes, double* diffs) {
  if (pairing.a.type == DType::f128 || pairing.b.type == DType::f128)
    return scalar::find_maxima(pairing, a, b, count, magnitudes, diffs);
  const auto find = fits_float(pairing.a) && fits_float(pairing.b) ? find_maxima_as<float>
                                                                   : find_maxima_as<double>;
  Maxima all;
  for (std::size_t done = 0; done < count; done += kBlock) {
    const std::size_t offset = magnitudes != nullptr ? done : 0;
    const Maxima own =
        find(pairing, advanced(a, pairing.a.type, done), advanced(b, pairing.b.type, done),
             std::min(kBlock, count - done), magnitudes + offset, diffs + offset);
    all = {std::max(all.magnitude, own.magnitude), std::max(all.diff, own.diff)};
  }
  return all;
}

}  // namespace repdiff::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
