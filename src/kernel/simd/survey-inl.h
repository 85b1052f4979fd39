// The first pass over a block: distances, counts, and the bounds that the later passes rely on.
#if defined(REPDIFF_SIMD_SURVEY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REPDIFF_SIMD_SURVEY_INL_H
#undef REPDIFF_SIMD_SURVEY_INL_H
#else
#define REPDIFF_SIMD_SURVEY_INL_H
#endif

#include "kernel/simd/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace repdiff::simd::HWY_NAMESPACE {

// Bounds on magnitudes, as biased exponents of T. Only exponents matter, so they are tracked in
// 32-bit lanes, whose minimum and maximum every target has.
template <class T>
class ExponentRange {
 public:
  ExponentRange() : top_(splat(0U)), bottom_(splat(~0U)) {}

  void include_greatest(Vec<T> magnitude) { top_ = hn::Max(top_, as<std::uint32_t>(magnitude)); }
  // Zero wraps round and so is left out.
  void include_least(Vec<T> magnitude) {
    bottom_ = hn::Min(bottom_, as<std::uint32_t>(hn::Sub(bits_of(magnitude), splat(BitsOf<T>{1}))));
  }

  // Every magnitude is below 2^top(). Infinity and NaN count as 2^(kBias + 1).
  int top() const { return exponent(greatest_lane(high_words(top_))) + 1; }
  // Every magnitude but zero is at least 2^bottom(), or is subnormal if that is.
  int bottom() const { return exponent(least_lane(high_words(bottom_))); }

 private:
  static Vec<std::uint32_t> high_words(Vec<std::uint32_t> words) {
    if constexpr (sizeof(T) == 8) return hn::OddEven(words, hn::Shuffle2301(words));
    return words;
  }
  static int exponent(std::uint32_t word) {
    return static_cast<int>(word >> (kMantissa<T> % 32)) - kBias<T>;
  }

  Vec<std::uint32_t> top_;
  Vec<std::uint32_t> bottom_;
};

struct Bounds {
  int top = 0;
  int bottom = 0;
};

struct Survey {
  Bounds values;
  int top_diff = 0;
  bool opposite_signs = false;
  std::size_t differing = 0;
  std::int64_t exponents = 0;  // of max(|a|, |b|), over the differing pairs
  std::size_t candidates = 0;  // pairs that may pass the RelativeGate
  std::uint64_t max_distance = 0;
};

template <class T>
HWY_NOINLINE Bounds bounds_of(const T* values, std::size_t padded) {
  ExponentRange<T> range;
  for (std::size_t i = 0; i < padded; i += 2 * kLanes<T>) {
    for (const std::size_t at : {i, i + kLanes<T>}) {
      const auto magnitude = hn::Abs(load(values + at));
      range.include_greatest(magnitude);
      range.include_least(magnitude);
    }
  }
  return {range.top(), range.bottom()};
}

// Finds, without dividing, the pairs whose relative difference may reach a threshold.
template <class T>
struct RelativeGate {
  explicit RelativeGate(double threshold) : factor(splat(gate_factor<T>(threshold))) {}
  Mask<T> operator()(Vec<T> abs_diff, Vec<T> size) const {
    return hn::Gt(hn::Mul(abs_diff, factor), size);
  }
  Vec<T> factor;
};

template <class T>
struct PairView {
  PairView(Vec<T> a, Vec<T> b)
      : abs_a(hn::Abs(a)),
        abs_b(hn::Abs(b)),
        large(hn::Max(abs_a, abs_b)),
        small(hn::Min(abs_a, abs_b)),
        signs(hn::Xor(a, b)),
        abs_diff(hn::Abs(hn::Sub(a, b))) {}

  Vec<BitsOf<T>> between(Vec<BitsOf<T>> large_rank, Vec<BitsOf<T>> small_rank) const {
    return bits_of(hn::IfNegativeThenElse(signs, as<T>(hn::Add(large_rank, small_rank)),
                                          as<T>(hn::Sub(large_rank, small_rank))));
  }

  Vec<T> abs_a, abs_b, large, small, signs, abs_diff;
};

// The three kinds of Ruler, as `distance` in element.h defines them.

template <class T>
struct OwnUlps {
  Vec<BitsOf<T>> operator()(const PairView<T>& pair) const {
    return pair.between(bits_of(pair.large), bits_of(pair.small));
  }
};

template <class T>
class NarrowerUlps {
 public:
  using Bits = BitsOf<T>;

  explicit NarrowerUlps(DType type)
      : dropped_(kMantissa<T> - mantissa_bits(type)),
        least_normal_(splat(static_cast<T>(power_of_two(least_normal_exponent(type))))),
        rounder_(hn::Mul(least_normal_, splat(static_cast<T>(power_of_two(dropped_))))),
        rebase_(hn::Sub(splat((Bits{1} << kMantissa<T>)+(Bits{1} << (dropped_ - 1)) - 1),
                        bits_of(least_normal_))),
        overflow_(splat(static_cast<T>(power_of_two(2 - least_normal_exponent(type))))) {}

  Vec<Bits> operator()(const PairView<T>& pair) const {
    return pair.between(rank(pair.large), rank(pair.small));
  }

 private:
  Vec<Bits> rank(Vec<T> magnitude) const {
    const auto bits = bits_of(hn::Min(magnitude, overflow_));
    const auto odd = hn::And(hn::ShiftRightSame(bits, dropped_), splat(Bits{1}));
    const auto normal = hn::ShiftRightSame(hn::Add(hn::Add(bits, rebase_), odd), dropped_);
    const auto subnormal = hn::Sub(bits_of(hn::Add(magnitude, rounder_)), bits_of(rounder_));
    return bits_of(
        hn::IfThenElse(hn::Lt(magnitude, least_normal_), as<T>(subnormal), as<T>(normal)));
  }

  int dropped_;
  Vec<T> least_normal_;
  Vec<T> rounder_;
  Vec<Bits> rebase_;
  Vec<T> overflow_;
};

// Right only below kMaxSteps.
template <class T>
struct Steps {
  static constexpr T kMaxSteps = T{1} / std::numeric_limits<T>::epsilon();

  Vec<BitsOf<T>> operator()(const PairView<T>& pair) const {
    const auto rounder = splat(kMaxSteps);
    return hn::Sub(bits_of(hn::Add(hn::Div(pair.abs_diff, step), rounder)), bits_of(rounder));
  }
  Vec<T> step;
};

template <class T, class Use>
HWY_INLINE auto with_ruler(const Ruler& ruler, Use use) {
  if (ruler.step > 0) return use(Steps<T>{splat(static_cast<T>(ruler.step))});
  if (ruler.type == kDTypeOf<T>) return use(OwnUlps<T>());
  return use(NarrowerUlps<T>(ruler.type));
}

// If the block is not finite, only `values.top` means anything.
template <class T, class Measure>
HWY_NOINLINE Survey survey_with(const Measure measure, const Block<T>& block, double threshold,
                                BitsOf<T>* HWY_RESTRICT distances) {
  using Bits = BitsOf<T>;
  const Tag<T> d;
  const RelativeGate<T> gate(threshold);
  const T* const all_a = block.a;
  const T* const all_b = block.b;
  const std::size_t padded = block.padded;
  ExponentRange<T> values;
  ExponentRange<T> diffs;
  auto signs = hn::Zero(d);
  auto exponents = splat(Bits{0});
  auto farthest = splat(0U);
  std::size_t equal = 0;
  std::size_t candidates = 0;

  for (std::size_t i = 0; i < padded; i += kLanes<T>) {
    const auto a = load(all_a + i);
    const auto b = load(all_b + i);
    const PairView<T> pair(a, b);
    values.include_greatest(pair.large);
    values.include_least(pair.abs_a);
    values.include_least(pair.abs_b);
    diffs.include_greatest(pair.abs_diff);
    signs = hn::Or(signs, pair.signs);

    const auto same = hn::Eq(a, b);
    equal += hn::CountTrue(d, same);
    exponents = hn::Add(
        exponents, hn::ShiftRight<kMantissa<T>>(bits_of(hn::IfThenZeroElse(same, pair.large))));
    candidates += hn::CountTrue(d, gate(pair.abs_diff, pair.large));

    const auto distance = measure(pair);
    hn::Store(distance, Tag<Bits>(), distances + i);
    farthest = hn::Max(farthest, as<std::uint32_t>(distance));
  }

  Survey survey;
  survey.top_diff = diffs.top();
  // Max may drop a NaN, but subtraction never does.
  survey.values = {survey.top_diff > kBias<T> + 1 ? survey.top_diff : values.top(),
                   values.bottom()};
  survey.opposite_signs = greatest_lane(as<std::uint32_t>(hn::And(signs, hn::SignBit(d)))) != 0;
  survey.differing = padded - equal;
  survey.exponents = static_cast<std::int64_t>(lane_total(exponents)) -
                     static_cast<std::int64_t>(survey.differing) * (kBias<T> - 1);
  survey.candidates = candidates;
  survey.max_distance = greatest_lane(farthest);
  if constexpr (sizeof(T) == 8) {
    if (!hn::AllTrue(Tag<Bits>(), hn::Eq(hn::ShiftRight<32>(as<Bits>(farthest)), splat(Bits{0})))) {
      survey.max_distance =
          greatest_of<Bits>(padded, [&](std::size_t i) HWY_ATTR { return load(distances + i); });
    }
  }
  return survey;
}

template <class T>
Survey survey_block(const Ruler& ruler, const Block<T>& block, double threshold,
                    BitsOf<T>* distances) {
  return with_ruler<T>(ruler, [&](auto measure) HWY_ATTR {
    return survey_with(measure, block, threshold, distances);
  });
}

}  // namespace repdiff::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
