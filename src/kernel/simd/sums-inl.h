// Exact sums at vector speed.
//
// For terms of magnitude at most 2^t, adding the anchor 1.5 * 2^(t+1) rounds each to a multiple of
// 2^(t-51), and the bit patterns of the results add up as integers. Subtracting the anchor again,
// and that from the term, leaves without error a remainder of at most 2^(t-52). After enough such
// rounds the remainders are so short that plain floating-point addition sums a block of them
// exactly.

HWY_BEFORE_NAMESPACE();
namespace repdiff::simd::HWY_NAMESPACE {

// Terms are multiples of 2^low, and at most 2^top in magnitude.
struct TermRange {
  int top;
  int low;

  // How many rounds must come before the plain sum.
  int splits() const { return (std::max(top - low - (53 - kBlockLog2), 0) + 51) / 52; }
};

class Split {
 public:
  // Below the least normal exponent there is nothing left to split, so any anchor will do.
  Split(TermRange range, int round)
      : top_(std::max(range.top - 52 * round, -1022)),
        anchor_(1.5 * power_of_two(top_ + 1)),
        one_(power_of_two(top_) * power_of_two(-top_)),
        total_(splat(std::uint64_t{0})) {}

  // Returns the remainders.
  HWY_INLINE Vec<double> take(Vec<double> terms) {
    // As a product, this goes to the multipliers where they are not the adders.
    const auto anchored = HWY_NATIVE_FMA ? hn::MulAdd(terms, splat(one_), splat(anchor_))
                                         : hn::Add(terms, splat(anchor_));
    total_ = hn::Add(total_, bits_of(anchored));
    return hn::Sub(terms, hn::Sub(anchored, splat(anchor_)));
  }

  // The same for x * y, rounded to 53 bits unless it is known to be exact. Fusing changes at most
  // where a term is split, and spreads the work over more execution units.
  template <bool kExact>
  HWY_INLINE Vec<double> take_product(Vec<double> x, Vec<double> y) {
    const auto anchored = hn::MulAdd(x, y, splat(anchor_));
    total_ = hn::Add(total_, bits_of(anchored));
    const auto taken = hn::Sub(anchored, splat(anchor_));
    return kExact ? hn::MulSub(x, y, taken) : hn::Sub(hn::Mul(x, y), taken);
  }

  // Adds the terms times 2^scale.
  HWY_INLINE void add_to(ExactSum& sum, std::size_t terms, int scale = 0) const {
    const std::uint64_t total = lane_total(total_) - terms * bits_as<std::uint64_t>(anchor_);
    sum.add(Term{static_cast<std::int64_t>(total), top_ - 51 + scale});
  }

 private:
  int top_;
  double anchor_;
  double one_;  // that the compiler cannot see through
  Vec<std::uint64_t> total_;
};

// Sums one block in registers.
template <int kSplits>
class Cascade {
 public:
  explicit Cascade(TermRange range, int round = 0)
      : split_(range, round), rest_(range, round + 1) {}
  HWY_INLINE void take(Vec<double> even, Vec<double> odd) {
    const auto even_rest = split_.take(even);
    rest_.take(even_rest, split_.take(odd));
  }
  template <bool kExact = false>
  HWY_INLINE void take_products(Vec<double> x0, Vec<double> y0, Vec<double> x1, Vec<double> y1) {
    const auto even_rest = split_.take_product<kExact>(x0, y0);
    rest_.take(even_rest, split_.take_product<kExact>(x1, y1));
  }
  HWY_INLINE void add_to(ExactSum& sum, std::size_t terms, int scale = 0) const {
    split_.add_to(sum, terms, scale);
    rest_.add_to(sum, terms, scale);
  }

 private:
  Split split_;
  Cascade<kSplits - 1> rest_;
};

template <>
class Cascade<0> {
 public:
  explicit Cascade(TermRange /*range*/, int /*round*/ = 0) : total_(splat(0.0)) {}
  HWY_INLINE void take(Vec<double> even, Vec<double> odd) {
    total_ = hn::Add(total_, hn::Add(even, odd));
  }
  // Products this short are exact.
  template <bool kExact = false>
  HWY_INLINE void take_products(Vec<double> x0, Vec<double> y0, Vec<double> x1, Vec<double> y1) {
    total_ = hn::Add(total_, hn::MulAdd(x0, y0, hn::Mul(x1, y1)));
  }
  HWY_INLINE void add_to(ExactSum& sum, std::size_t /*terms*/, int scale = 0) const {
    sum.add(term_of({lane_total(total_), scale}));
  }

 private:
  Vec<double> total_;
};

template <int kSplits, class TermAt>
HWY_INLINE void add_in_registers(ExactSum& sum, TermRange range, std::size_t padded,
                                 TermAt term_at) {
  Cascade<kSplits> cascade(range);
  for (std::size_t i = 0; i < padded; i += 2 * kLanes<double>) {
    cascade.take(term_at(i), term_at(i + kLanes<double>));
  }
  cascade.add_to(sum, padded);
}

// Takes two rounds off the terms, and leaves the remainders in `rest`.
template <class TermAt>
HWY_INLINE void take_two_rounds(ExactSum& sum, TermRange& range, std::size_t padded, TermAt term_at,
                                double* rest) {
  Split first(range, 0);
  Split second(range, 1);
  for (std::size_t i = 0; i < padded; i += 2 * kLanes<double>) {
    const auto even = first.take(term_at(i));
    const auto odd = first.take(term_at(i + kLanes<double>));
    hn::Store(second.take(even), Tag<double>(), rest + i);
    hn::Store(second.take(odd), Tag<double>(), rest + i + kLanes<double>);
  }
  first.add_to(sum, padded);
  second.add_to(sum, padded);
  range.top -= 2 * 52;
}

// Any range: through memory, until the rest can be done in registers.
HWY_NOINLINE void add_stored(ExactSum& sum, TermRange range, std::size_t padded, double* terms) {
  const auto term_at = [terms](std::size_t i) HWY_ATTR { return load(terms + i); };
  while (range.splits() > 3) take_two_rounds(sum, range, padded, term_at, terms);
  if (range.splits() == 3) return add_in_registers<3>(sum, range, padded, term_at);
  if (range.splits() == 2) return add_in_registers<2>(sum, range, padded, term_at);
  add_in_registers<1>(sum, range, padded, term_at);
}

template <class TermAt>
HWY_NOINLINE void add_terms(ExactSum& sum, TermRange range, std::size_t padded, TermAt term_at) {
  if (range.splits() <= 1) return add_in_registers<1>(sum, range, padded, term_at);
  if (range.splits() == 2) return add_in_registers<2>(sum, range, padded, term_at);
  BlockArray<double> rest;
  take_two_rounds(sum, range, padded, term_at, rest.data());
  add_stored(sum, range, padded, rest.data());
}

// Every value within `bounds`, and so every sum and difference of them, is a multiple of 2^this.
template <class T>
int quantum(ExponentBounds bounds) {
  return std::max(bounds.bottom, 1 - kBias<T>) - kMantissa<T>;
}

// The rounded squares of values, or sums of like sign, that are at most 2^top.
template <class T>
TermRange squares_range(ExponentBounds bounds, int top) {
  const int exact = 2 * quantum<T>(bounds);
  return {2 * top, sizeof(T) == 4 ? exact : 2 * bounds.bottom - 52};
}

// Adds the squares of the values, doubled if kDoubled.
template <bool kDoubled, class T>
HWY_NOINLINE void add_squares(ExactSum& sum, const T* values, std::size_t padded,
                              ExponentBounds bounds) {
  if (const TermRange range = squares_range<T>(bounds, bounds.top); range.splits() <= 1) {
    Cascade<1> squares(range);
    for (std::size_t i = 0; i < padded; i += 2 * kLanes<double>) {
      const auto even = load_doubles(values + i);
      const auto odd = load_doubles(values + i + kLanes<double>);
      squares.take_products<sizeof(T) == 4>(even, even, odd, odd);
    }
    return squares.add_to(sum, padded, kDoubled ? 2 : 0);
  }
  const TermRange range = squares_range<T>(bounds, bounds.top + (kDoubled ? 1 : 0));
  add_terms(sum, range, padded, [values](std::size_t i) HWY_ATTR {
    auto value = load_doubles(values + i);
    if (kDoubled) value = hn::Add(value, value);
    return hn::Mul(value, value);
  });
}

struct PairRanges {
  TermRange diffs;
  TermRange squared_diffs;
  TermRange squared_sums;
};

// The three sums and the extremes of d in one loop.
template <int kDiffSplits, int kSquaredDiffSplits, int kSquaredSumSplits, class T>
HWY_NOINLINE Extremes add_together(Summary& summary, const Block<T>& block,
                                   const PairRanges& ranges) {
  Cascade<kDiffSplits> diffs(ranges.diffs);
  Cascade<kSquaredDiffSplits> squared_diffs(ranges.squared_diffs);
  Cascade<kSquaredSumSplits> squared_sums(ranges.squared_sums);
  auto least = splat(kInfinity<double>);
  auto greatest = splat(-kInfinity<double>);
  for (std::size_t i = 0; i < block.padded; i += 2 * kLanes<double>) {
    block.after_b.fetch(i);
    const auto a0 = load_doubles(block.a + i);
    const auto b0 = load_doubles(block.b + i);
    const auto a1 = load_doubles(block.a + i + kLanes<double>);
    const auto b1 = load_doubles(block.b + i + kLanes<double>);
    const auto d0 = hn::Sub(a0, b0);
    const auto d1 = hn::Sub(a1, b1);
    const auto s0 = hn::Add(a0, b0);
    const auto s1 = hn::Add(a1, b1);
    least = hn::Min(least, hn::Min(d0, d1));
    greatest = hn::Max(greatest, hn::Max(d0, d1));
    diffs.take(d0, d1);
    squared_diffs.take_products(d0, d0, d1, d1);
    squared_sums.take_products(s0, s0, s1, s1);
  }
  diffs.add_to(summary.sums[kDiffs], block.padded);
  squared_diffs.add_to(summary.sums[kSquaredDiffs], block.padded);
  squared_sums.add_to(summary.sums[kSquaredSums], block.padded);
  return {least_lane(least), greatest_lane(greatest)};
}

// For near pairs whose differences are short. In f32 no square is then rounded, and the sum of
// (a + b)^2 is that of 4ab and d^2.
template <class T>
HWY_NOINLINE void add_near(Summary& summary, const Block<T> block, const PairRanges& ranges) {
  constexpr bool kExact = sizeof(T) == 4;
  std::array<Vec<double>, 2> squared_diffs = {splat(0.0), splat(0.0)};
  Cascade<0> diffs(ranges.diffs);
  Cascade<1> products(ranges.squared_sums);
  for (std::size_t i = 0; i < block.padded; i += 2 * kLanes<double>) {
    block.after_b.fetch(i);
    const auto a0 = load_doubles(block.a + i);
    const auto b0 = load_doubles(block.b + i);
    const auto a1 = load_doubles(block.a + i + kLanes<double>);
    const auto b1 = load_doubles(block.b + i + kLanes<double>);
    const auto d0 = hn::Sub(a0, b0);
    const auto d1 = hn::Sub(a1, b1);
    diffs.take(d0, d1);
    squared_diffs[0] = hn::MulAdd(d0, d0, squared_diffs[0]);
    squared_diffs[1] = hn::MulAdd(d1, d1, squared_diffs[1]);
    if constexpr (kExact) {
      products.take_products<true>(a0, b0, a1, b1);
    } else {
      const auto s0 = hn::Add(a0, b0);
      const auto s1 = hn::Add(a1, b1);
      products.take_products(s0, s0, s1, s1);
    }
  }
  const Term squares = term_of({lane_total(hn::Add(squared_diffs[0], squared_diffs[1])), 0});
  diffs.add_to(summary.sums[kDiffs], block.padded);
  summary.sums[kSquaredDiffs].add(squares);
  products.add_to(summary.sums[kSquaredSums], block.padded, kExact ? 2 : 0);
  if (kExact) summary.sums[kSquaredSums].add(squares);
}

template <class T>
HWY_INLINE Vec<double> diffs_at(const Block<T>& block, std::size_t i) {
  return hn::Sub(load_doubles(block.a + i), load_doubles(block.b + i));
}

template <class T>
HWY_NOINLINE Extremes add_apart(Summary& summary, const Block<T> block, const PairRanges& ranges) {
  BlockArray<double> diffs;
  BlockArray<double> sums;
  std::array least = {splat(kInfinity<double>), splat(kInfinity<double>)};
  std::array greatest = {splat(-kInfinity<double>), splat(-kInfinity<double>)};
  for (std::size_t first = 0; first < block.padded; first += 2 * kLanes<double>) {
    block.after_b.fetch(first);
    for (const std::size_t k : {0, 1}) {
      const std::size_t i = first + k * kLanes<double>;
      const auto a = load_doubles(block.a + i);
      const auto b = load_doubles(block.b + i);
      least[k] = hn::Min(least[k], hn::Sub(a, b));
      greatest[k] = hn::Max(greatest[k], hn::Sub(a, b));
      hn::Store(hn::Sub(a, b), Tag<double>(), &diffs[i]);
      hn::Store(hn::Add(a, b), Tag<double>(), &sums[i]);
    }
  }
  const auto squares_of = [](const double* values) {
    return [values](std::size_t i) HWY_ATTR { return hn::Mul(load(values + i), load(values + i)); };
  };
  add_terms(summary.sums[kSquaredSums], ranges.squared_sums, block.padded, squares_of(sums.data()));
  add_terms(summary.sums[kSquaredDiffs], ranges.squared_diffs, block.padded,
            squares_of(diffs.data()));
  add_stored(summary.sums[kDiffs], ranges.diffs, block.padded, diffs.data());
  return {least_lane(hn::Min(least[0], least[1])),
          greatest_lane(hn::Max(greatest[0], greatest[1]))};
}

// Adds a block to the three sums. The extremes of d include the zeros of the padding.
template <class T>
Extremes add_sums(Summary& summary, const Block<T>& block, const FirstPass& first_pass) {
  if (first_pass.differing == 0) {
    add_squares<true>(summary.sums[kSquaredSums], block.a, block.padded, first_pass.values);
    return {0, 0};
  }
  const int low = std::max(quantum<T>(first_pass.values), first_pass.grid);
  const int top_sum = first_pass.values.top + 1;
  const int low_diff = first_pass.diffs.bottom - 52;
  const PairRanges ranges{
      {first_pass.diffs.top, std::max(low, low_diff)},
      {2 * first_pass.diffs.top, std::max(2 * low, 2 * first_pass.diffs.bottom - 52)},
      first_pass.opposite_signs ? TermRange{2 * top_sum, 2 * low}
                                : squares_range<T>(first_pass.values, top_sum)};
  const auto needs_at_most = [&](int diffs, int squared_diffs, int squared_sums) {
    return ranges.diffs.splits() <= diffs && ranges.squared_diffs.splits() <= squared_diffs &&
           ranges.squared_sums.splits() <= squared_sums;
  };
  if (first_pass.near && needs_at_most(0, 0, 1)) {
    add_near(summary, block, ranges);
    return *first_pass.near;
  }
  if (needs_at_most(0, 0, 1)) return add_together<0, 0, 1>(summary, block, ranges);
  if (needs_at_most(0, 1, 1)) return add_together<0, 1, 1>(summary, block, ranges);
  if (needs_at_most(1, 1, 1)) return add_together<1, 1, 1>(summary, block, ranges);
  if (needs_at_most(1, 2, 2)) return add_together<1, 2, 2>(summary, block, ranges);
  return add_apart(summary, block, ranges);
}

}  // namespace repdiff::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
