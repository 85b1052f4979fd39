// The first pass over a block: distances, counts, and the bounds that the later passes rely on.

#include <optional>

HWY_BEFORE_NAMESPACE();
namespace repdiff::simd::HWY_NAMESPACE {

// Bounds on magnitudes, as biased exponents of T. Only exponents matter, so they are tracked in
// 32-bit lanes, whose minimum and maximum every target has.
template <class T>
class ExponentRange {
 public:
  ExponentRange() : top_(splat(0U)), bottom_(splat(~0U)) {}

  void include_greatest(Vec<T> magnitude) { top_ = hn::Max(top_, as<std::uint32_t>(magnitude)); }
  void include_least_or_zero(Vec<T> magnitude) {
    bottom_ = hn::Min(bottom_, as<std::uint32_t>(magnitude));
  }
  // Zero wraps round and so is left out.
  void include_least(Vec<T> magnitude) {
    include_least_or_zero(as<T>(hn::Sub(bits_of(magnitude), splat(BitsOf<T>{1}))));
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

struct ExponentBounds {
  int top = 0;
  int bottom = 0;
};

// Whether all is finite, and neither too large nor too small to be squared and split.
template <class T>
bool is_ordinary(ExponentBounds bounds) {
  return bounds.top <= std::min(kBias<T> + 1, kGreatestOrdinary) && bounds.bottom >= kLeastOrdinary;
}

constexpr int kUnknownBottom = -2000;

struct Extremes {
  double least = 0;
  double greatest = 0;
};

struct FirstPass {
  ExponentBounds values{};
  ExponentBounds diffs{};
  // All values are multiples of 2^this, where their encoding says more than `values` does.
  int grid = kUnknownBottom;
  bool opposite_signs = false;
  // Of d, if each pair has like signs and is within a factor of two. Then d is exact, even in f32.
  std::optional<Extremes> near{};
  std::size_t differing = 0;
  std::int64_t exponents = 0;  // of max(|a|, |b|), over the differing pairs
  std::size_t candidates = 0;  // pairs that may pass the RelativeGate
  std::uint64_t max_distance = 0;
};

template <class T>
HWY_NOINLINE ExponentBounds exponent_bounds(const T* values, std::size_t padded) {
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

// The kinds of DistanceUnit, as `distance` in element.h defines them.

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
        overflow_(splat(static_cast<T>(overflow_of(type)))) {}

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

// The same without dividing, for a step that is a power of two.
template <class T>
struct BinarySteps {
  Vec<BitsOf<T>> operator()(const PairView<T>& pair) const {
    const auto rounder = splat(Steps<T>::kMaxSteps);
    return hn::Sub(bits_of(hn::MulAdd(pair.abs_diff, inverse, rounder)), bits_of(rounder));
  }
  Vec<T> inverse;
};

template <class T, class Use>
HWY_INLINE auto with_distance_unit(const DistanceUnit& distance_unit, Use use) {
  if (distance_unit.step > 0) return use(Steps<T>{splat(static_cast<T>(distance_unit.step))});
  if (distance_unit.type == kDTypeOf<T>) return use(OwnUlps<T>());
  return use(NarrowerUlps<T>(distance_unit.type));
}

// The counts that both kinds of first pass make.
template <class T>
class PairCounts {
 public:
  using Bits = BitsOf<T>;

  PairCounts(double threshold, Bits* distances)
      : gate_(threshold), exponents_(splat(Bits{0})), farthest_(splat(0U)), distances_(distances) {}

  HWY_INLINE void add(std::size_t i, Mask<T> same, Vec<T> large, Vec<T> abs_diff,
                      Vec<Bits> distance) {
    equal_ += hn::CountTrue(Tag<T>(), same);
    exponents_ =
        hn::Add(exponents_, hn::ShiftRight<kMantissa<T>>(bits_of(hn::IfThenZeroElse(same, large))));
    candidates_ += hn::CountTrue(Tag<T>(), gate_(abs_diff, large));
    hn::Store(distance, Tag<Bits>(), distances_ + i);
    farthest_ = hn::Max(farthest_, as<std::uint32_t>(distance));
  }

  HWY_INLINE FirstPass finish(std::size_t padded) const {
    FirstPass first_pass;
    first_pass.differing = padded - equal_;
    first_pass.exponents = static_cast<std::int64_t>(lane_total(exponents_)) -
                           static_cast<std::int64_t>(first_pass.differing) * (kBias<T> - 1);
    first_pass.candidates = candidates_;
    first_pass.max_distance = greatest_lane(farthest_);
    if constexpr (sizeof(T) == 8) {
      if (!hn::AllTrue(Tag<Bits>(),
                       hn::Eq(hn::ShiftRight<32>(as<Bits>(farthest_)), splat(Bits{0})))) {
        first_pass.max_distance = greatest_of<Bits>(
            padded, [all = distances_](std::size_t i) HWY_ATTR { return load(all + i); });
      }
    }
    return first_pass;
  }

 private:
  RelativeGate<T> gate_;
  Vec<Bits> exponents_;
  Vec<std::uint32_t> farthest_;
  Bits* distances_;
  std::size_t equal_ = 0;
  std::size_t candidates_ = 0;
};

// If the block is not finite, only `values.top` means anything. Without kFindsBottom, the caller
// supplies `values.bottom`.
template <bool kFindsBottom, class T, class Measure>
HWY_NOINLINE FirstPass first_pass_with(const Measure measure, const Block<T> block,
                                       double threshold, BitsOf<T>* distances) {
  constexpr bool kKnowsDiffs = kFindsBottom && sizeof(T) == 8;
  const Tag<T> d;
  PairCounts<T> counts(threshold, distances);
  ExponentRange<T> values;
  ExponentRange<T> diffs;
  auto signs = hn::Zero(d);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < block.padded; i += kLanes<T>) {
    block.after_a.fetch(i);
    const auto a = load(block.a + i);
    const auto b = load(block.b + i);
    const PairView<T> pair(a, b);
    values.include_greatest(pair.large);
    diffs.include_greatest(pair.abs_diff);
    if constexpr (kKnowsDiffs) {
      // Rounding a sum or a difference leaves no bit below half an ULP of the larger value.
      values.include_least(pair.large);
      diffs.include_least(pair.abs_diff);
      signs = hn::Or(signs, pair.signs);
    } else if constexpr (kFindsBottom) {
      values.include_least(pair.abs_a);
      values.include_least(pair.abs_b);
    }
    counts.add(i, hn::Eq(a, b), pair.large, pair.abs_diff, measure(pair));
  }

  FirstPass first_pass = counts.finish(block.padded);
  first_pass.diffs = {diffs.top(), kKnowsDiffs ? diffs.bottom() : kUnknownBottom};
  // Max may drop a NaN, but subtraction never does.
  first_pass.values = {first_pass.diffs.top > kBias<T> + 1 ? first_pass.diffs.top : values.top(),
                       values.bottom() - (sizeof(T) == 8 ? 1 : 0)};
  first_pass.opposite_signs =
      !kKnowsDiffs || greatest_lane(as<std::uint32_t>(hn::And(signs, hn::SignBit(d)))) != 0;
  return first_pass;
}

// A faster first pass for the usual case, in the ULPs of T or of a narrower type. Returns nothing
// if the pairs are not all near, or not all normal in that type.
template <bool kIsNarrower, class T>
HWY_NOINLINE std::optional<FirstPass> first_pass_near(const Block<T> block, DType type,
                                                      double threshold, BitsOf<T>* distances) {
  using Signed = std::make_signed_t<BitsOf<T>>;
  const int dropped = kMantissa<T> - mantissa_bits(type);
  const auto shift = splat(static_cast<BitsOf<T>>(dropped));
  const auto below_half = splat((BitsOf<T>{1} << dropped) / 2 - 1);
  const auto rank = [&](Vec<T> value) HWY_ATTR {
    if constexpr (!kIsNarrower) return as<Signed>(value);
    const auto odd = hn::And(hn::Shr(bits_of(value), shift), splat(BitsOf<T>{1}));
    return as<Signed>(hn::Shr(hn::Add(hn::Add(bits_of(value), below_half), odd), shift));
  };
  PairCounts<T> counts(threshold, distances);
  ExponentRange<T> values;
  auto least = splat(kInfinity<T>);
  auto greatest = splat(-kInfinity<T>);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < block.padded; i += kLanes<T>) {
    block.after_a.fetch(i);
    const auto a = load(block.a + i);
    const auto b = load(block.b + i);
    // Compared as integers, since a floating-point maximum may drop a NaN.
    const auto leading =
        as<T>(hn::Max(as<std::uint32_t>(hn::Abs(a)), as<std::uint32_t>(hn::Abs(b))));
    const auto large = sizeof(T) == 4 ? leading : hn::Max(hn::Abs(a), hn::Abs(b));
    const auto diff = hn::Sub(a, b);
    values.include_greatest(leading);
    values.include_least(large);
    least = hn::Min(least, diff);
    greatest = hn::Max(greatest, diff);
    counts.add(i, hn::RebindMask(Tag<T>(), hn::Eq(bits_of(a), bits_of(b))), large, hn::Abs(diff),
               bits_of(hn::Abs(hn::Sub(rank(a), rank(b)))));
  }

  FirstPass first_pass = counts.finish(block.padded);
  // Opposite signs put the bit patterns far apart as well.
  if (first_pass.max_distance >> (mantissa_bits(type) - 2) != 0 || values.top() > kBias<T>)
    return std::nullopt;
  if (kIsNarrower && (values.bottom() <= least_normal_exponent(type) ||
                      power_of_two(values.top()) >= overflow_of(type)))
    return std::nullopt;
  first_pass.values = {values.top(), values.bottom() - 1};
  first_pass.near = {least_lane(least), greatest_lane(greatest)};
  const double max_abs_diff = std::max(-first_pass.near->least, first_pass.near->greatest);
  first_pass.diffs = {max_abs_diff > 0 ? exponent_of(max_abs_diff) : 0, kUnknownBottom};
  return first_pass;
}

// In binary steps, for values that are known to be multiples of 2^grid.
template <class T>
FirstPass first_pass_on_grid(double step, int grid, const Block<T>& block, double threshold,
                             BitsOf<T>* distances) {
  FirstPass first_pass = first_pass_with<false>(BinarySteps<T>{splat(static_cast<T>(1 / step))},
                                                block, threshold, distances);
  first_pass.values.bottom = first_pass.grid = grid;
  return first_pass;
}

template <class T>
FirstPass first_pass_block(const DistanceUnit& distance_unit, const Block<T>& block,
                           double threshold, BitsOf<T>* distances) {
  return with_distance_unit<T>(distance_unit, [&](auto measure) HWY_ATTR {
    return first_pass_with<true>(measure, block, threshold, distances);
  });
}

}  // namespace repdiff::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
