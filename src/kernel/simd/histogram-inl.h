// Counts distances by bit width: each is narrowed to a byte, and each occupied bucket then costs
// one comparison per vector of bytes.
#if defined(REPDIFF_SIMD_HISTOGRAM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REPDIFF_SIMD_HISTOGRAM_INL_H
#undef REPDIFF_SIMD_HISTOGRAM_INL_H
#else
#define REPDIFF_SIMD_HISTOGRAM_INL_H
#endif

#include "kernel/simd/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace repdiff::simd::HWY_NAMESPACE {

// Order does not matter, so lanes are shifted into each other's spare bytes instead of being
// packed.
template <class Bits, class ByteAt>
HWY_INLINE void gather_bytes(std::size_t padded, ByteAt byte_at, std::int8_t* HWY_RESTRICT bytes) {
  for (std::size_t i = 0; i < padded; i += kLanes<std::int8_t>) {
    Vec<Bits> gathered = byte_at(i);
#pragma GCC unroll 8
    for (std::size_t k = 1; k < sizeof(Bits); ++k) {
      gathered = hn::Or(hn::ShiftLeft<8>(gathered), byte_at(i + k * kLanes<Bits>));
    }
    hn::Store(as<std::int8_t>(gathered), Tag<std::int8_t>(), bytes + i);
  }
}

// Reads the exponent of whichever half converts to the greater float; each converts exactly.
template <class T>
HWY_INLINE Vec<BitsOf<T>> bit_widths(Vec<BitsOf<T>> x) {
  using Bits = BitsOf<T>;
  constexpr int kHalf = 4 * sizeof(T);
  const auto to_float = [](Vec<Bits> half, int weight) HWY_ATTR {
    const auto anchor = splat(static_cast<T>(power_of_two(kMantissa<T> + weight)));
    return hn::Sub(hn::Or(as<T>(half), anchor), anchor);
  };
  const auto low = to_float(hn::And(x, splat((Bits{1} << kHalf) - 1)), 0);
  const auto high = to_float(hn::ShiftRight<kHalf>(x), kHalf);
  const auto value = hn::Max(hn::Max(low, high), splat(T{0.5}));
  return hn::Sub(hn::ShiftRight<kMantissa<T>>(bits_of(value)), splat(Bits{kBias<T> - 1}));
}

HWY_INLINE std::size_t count_at_least(const std::int8_t* bytes, std::size_t padded, int least) {
  const auto below = splat(static_cast<std::int8_t>(least - 1));
  std::size_t count = 0;
  for (std::size_t i = 0; i < padded; i += kLanes<std::int8_t>) {
    count += hn::CountTrue(Tag<std::int8_t>(), hn::Gt(load(bytes + i), below));
  }
  return count;
}

// Calls add(width, count) for the nonzero distances, and returns their number.
template <class T, class Add>
HWY_NOINLINE std::size_t count_widths(const BitsOf<T>* distances, std::size_t padded,
                                      std::uint64_t max_distance, Add add) {
  if (max_distance == 0) return 0;
  BlockArray<std::int8_t> bytes;
  const bool distances_fit = max_distance < 128;
  if (distances_fit) {
    gather_bytes<BitsOf<T>>(
        padded, [&](std::size_t i) HWY_ATTR { return load(distances + i); }, bytes.data());
  } else {
    gather_bytes<BitsOf<T>>(
        padded, [&](std::size_t i) HWY_ATTR { return bit_widths<T>(load(distances + i)); },
        bytes.data());
  }
  const std::size_t nonzero = count_at_least(bytes.data(), padded, 1);
  std::size_t wider = 0;
  for (int width = bit_width(max_distance); wider < nonzero; --width) {
    const int least = distances_fit ? 1 << (width - 1) : width;
    const std::size_t count = width == 1 ? nonzero : count_at_least(bytes.data(), padded, least);
    add(width, count - wider);
    wider = count;
  }
  return nonzero;
}

}  // namespace repdiff::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
