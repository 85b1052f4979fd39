// Counts distances by bit width: each is narrowed to a byte, and each occupied bucket then costs
// one comparison per vector of bytes.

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

// For x below 2^24. Scaled like this, a float's biased exponent is the width.
template <class T>
HWY_INLINE Vec<BitsOf<T>> short_bit_widths(Vec<BitsOf<T>> x) {
  const auto scaled = hn::Mul(hn::ConvertTo(Tag<float>(), as<std::int32_t>(x)), splat(0x1p-126F));
  return as<BitsOf<T>>(hn::ShiftRight<23>(bits_of(scaled)));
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

// Counts bytes into buckets from `top` down to 1, calling add(k, count), until `expected` are
// counted. Bucket k starts at least_of(k), which rises with k and is below 128.
template <class LeastOf, class Add>
HWY_INLINE std::size_t count_buckets(const std::int8_t* bytes, std::size_t padded, int top,
                                     std::size_t expected, LeastOf least_of, Add add) {
  constexpr int kAtOnce = 4;
  const Tag<std::int8_t> d;
  std::size_t counted = 0;
  for (; top > 0 && counted < expected; top -= kAtOnce) {
    const auto limit = [&](int k) HWY_ATTR {
      return splat(static_cast<std::int8_t>(least_of(std::max(top - k, 1)) - 1));
    };
    // Every element is written out, since GCC cannot default-construct an array of NEON vectors.
    const std::array<Vec<std::int8_t>, kAtOnce> below = {limit(0), limit(1), limit(2), limit(3)};
    std::array<Vec<std::int8_t>, kAtOnce> counts = {hn::Zero(d), hn::Zero(d), hn::Zero(d),
                                                    hn::Zero(d)};
    for (std::size_t i = 0; i < padded; i += kLanes<std::int8_t>) {
      for (int k = 0; k < kAtOnce; ++k) {
        counts[k] = hn::Sub(counts[k], hn::VecFromMask(d, hn::Gt(load(bytes + i), below[k])));
      }
    }
    auto side_by_side = splat(std::uint64_t{0});
    for (int k = kAtOnce - 1; k >= 0; --k) {
      side_by_side =
          hn::Or(hn::ShiftLeft<16>(side_by_side), hn::SumsOf8(as<std::uint8_t>(counts[k])));
    }
    std::uint64_t totals = lane_total(side_by_side);
    for (int k = top; k > std::max(top - kAtOnce, 0); --k, totals >>= 16) {
      add(k, (totals & 0xffff) - counted);
      counted = totals & 0xffff;
    }
  }
  return counted;
}

// Calls add(width, count) for the nonzero distances, which are at most `differing` many, and
// returns their number.
template <class T, class Add>
HWY_NOINLINE std::size_t count_widths(const BitsOf<T>* distances, std::size_t padded,
                                      std::size_t differing, std::uint64_t max_distance, Add add) {
  using Bits = BitsOf<T>;
  if (max_distance == 0) return 0;
  BlockArray<std::int8_t> bytes;
  const bool distances_fit = max_distance < 128;
  if (distances_fit) {
    gather_bytes<Bits>(
        padded, [&](std::size_t i) HWY_ATTR { return load(distances + i); }, bytes.data());
  } else if (max_distance < 1 << 24) {
    gather_bytes<Bits>(
        padded, [&](std::size_t i) HWY_ATTR { return short_bit_widths<T>(load(distances + i)); },
        bytes.data());
  } else {
    gather_bytes<Bits>(
        padded, [&](std::size_t i) HWY_ATTR { return bit_widths<T>(load(distances + i)); },
        bytes.data());
  }
  return count_buckets(
      bytes.data(), padded, bit_width(max_distance), differing,
      [&](int width) { return distances_fit ? 1 << (width - 1) : width; }, add);
}

}  // namespace repdiff::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
