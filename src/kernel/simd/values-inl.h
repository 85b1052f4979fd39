// The exact sum of one array's values, or of their squares.

#include "kernel/scalar.h"

HWY_BEFORE_NAMESPACE();
namespace repdiff::simd::HWY_NAMESPACE {

// Sums a block's squares in one pass, by guessing that they are about as large as the last block's.
// Each lane adds its squares to the anchor 2^top. Squares only raise it, so if it ends below twice
// that, it always rounded at the same bit; what it rounded off is summed beside it.
class GuessedSquares {
 public:
  // False, and nothing added, if the guess does not hold.
  template <class T>
  HWY_NOINLINE bool add(ExactSum& sum, const T* values, std::size_t padded) {
    // Four chains hide the latency of each.
    const auto anchor = splat(power_of_two(top_));
    const Chain fresh{anchor, splat(0.0)};
    Chain c0 = fresh;
    Chain c1 = fresh;
    Chain c2 = fresh;
    Chain c3 = fresh;
    ExponentRange<double> squares;
    for (std::size_t i = 0; i < padded; i += 4 * kLanes<double>) {
      squares.include_least_or_zero(c0.take(load_doubles(values + i)));
      squares.include_least_or_zero(c1.take(load_doubles(values + i + kLanes<double>)));
      squares.include_least_or_zero(c2.take(load_doubles(values + i + 2 * kLanes<double>)));
      squares.include_least_or_zero(c3.take(load_doubles(values + i + 3 * kLanes<double>)));
    }

    const auto t0 = hn::Sub(bits_of(c0.anchored), bits_of(anchor));
    const auto t1 = hn::Sub(bits_of(c1.anchored), bits_of(anchor));
    const auto t2 = hn::Sub(bits_of(c2.anchored), bits_of(anchor));
    const auto t3 = hn::Sub(bits_of(c3.anchored), bits_of(anchor));
    const auto overflow = hn::ShiftRight<52>(hn::Or(hn::Or(t0, t1), hn::Or(t2, t3)));
    if (!hn::AllTrue(Tag<std::uint64_t>(), hn::Eq(overflow, splat(std::uint64_t{0}))) ||
        TermRange{top_ - 53, squares.bottom() - 52}.splits() > 0) {
      return false;
    }
    const std::uint64_t taken = lane_total(hn::Add(hn::Add(t0, t1), hn::Add(t2, t3)));
    sum.add(Term{static_cast<std::int64_t>(taken), top_ - 52});
    sum.add(
        term_of({lane_total(hn::Add(hn::Add(c0.rest, c1.rest), hn::Add(c2.rest, c3.rest))), 0}));
    return true;
  }

  // A lane's few dozen squares seldom add up to more than this.
  void guess_from(ExponentBounds values) {
    top_ = std::max(2 * values.top + 5, 2 * kLeastOrdinary);
  }

 private:
  struct Chain {
    // Returns the squares.
    HWY_INLINE Vec<double> take(Vec<double> values) {
      const auto squares = hn::Mul(values, values);
      const auto raised = hn::MulAdd(values, values, anchored);
      rest = hn::Add(rest, hn::Sub(squares, hn::Sub(raised, anchored)));
      anchored = raised;
      return squares;
    }

    Vec<double> anchored;
    Vec<double> rest;
  };

  int top_ = 0;
};

// As scalar::add_values.
template <class T>
double add_value_blocks(ExactSum& sum, DType type, const void* elements, std::size_t count,
                        bool squared) {
  const Encoding encoding{.type = type};
  BlockArray<T> buffer;
  GuessedSquares guessed;
  Backoff guesses;
  double non_finite = 0;
  for (std::size_t done = 0; done < count; done += kBlock) {
    const std::size_t size = std::min(kBlock, count - done);
    const std::size_t padded = hwy::RoundUpTo(size, kPadding);
    const T* values = block_values(encoding, false, advanced(elements, type, done), size, buffer);
    if (squared && done > 0 && values != nullptr && guesses.is_due()) {
      const bool held = guessed.add(sum, values, padded);
      guesses.record(held);
      if (held) continue;
    }
    const ExponentBounds bounds =
        values != nullptr ? exponent_bounds(values, padded) : ExponentBounds{};
    if (values == nullptr || !is_ordinary<T>(bounds)) {
      non_finite += scalar::add_values(sum, type, advanced(elements, type, done), size, squared);
    } else if (squared) {
      add_squares<false>(sum, values, padded, bounds);
      guessed.guess_from(bounds);
    } else {
      add_terms(sum, {bounds.top, quantum<T>(bounds)}, padded,
                [values](std::size_t i) HWY_ATTR { return load_doubles(values + i); });
    }
  }
  return non_finite;
}

}  // namespace repdiff::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
