// A thread's share of an exact sum, in registers.
//
// As on the CPU (simd/sums-inl.h), adding an anchor splits off a term's leading bits as an integer.
// Two anchors cover the 93 bits below a bound that the thread raises as it meets larger terms. What
// a term has below them, which is rare, goes to the block's wide accumulator.
#pragma once

#include "kernel/cuda/block.h"

namespace repdiff::cuda {

class Window {
 public:
  // The anchors, with up to 16 terms added to them.
  struct Partial {
    double upper;
    double lower;

    // Returns what the window does not cover of the term.
    REPDIFF_SHARED double take(double term) { return split_off(lower, split_off(upper, term)); }

    // The same, one operation sooner, where it is enough to know whether there is a remainder.
    REPDIFF_SHARED bool take_leaves_remainder(double term) {
      const double remainder = split_off(upper, term);
      const double before = lower;
      lower += remainder;
      return lower - before != remainder;
    }
  };

  // For terms of magnitude up to 2^top.
  REPDIFF_SHARED explicit Window(int top)
      : anchors_{anchor(top - kBits), anchor(top - 2 * kBits - 1)} {}

  REPDIFF_SHARED Partial begin() const { return anchors_; }

  REPDIFF_SHARED void keep(const Partial& partial) {
    upper_total_ += bits_as<std::int64_t>(partial.upper) - bits_as<std::int64_t>(anchors_.upper);
    lower_total_ += bits_as<std::int64_t>(partial.lower) - bits_as<std::int64_t>(anchors_.lower);
  }

  REPDIFF_SHARED void add_alone(Sink& sink, SumKind kind, double term) {
    Partial partial = begin();
    const double rest = partial.take(term);
    keep(partial);
    if (rest != 0) sink.add(kind, term_of({rest, 0}));
  }

  REPDIFF_SHARED void add_to(Sink& sink, SumKind kind) const {
    if (upper_total_ != 0) sink.add(kind, {upper_total_, term_of({anchors_.upper, 0}).exponent});
    if (lower_total_ != 0) sink.add(kind, {lower_total_, term_of({anchors_.lower, 0}).exponent});
  }

 private:
  // Leaves room in 63 bits for kMaxPerThread terms.
  static constexpr int kBits = 46;
  static_assert(kMaxPerThread << kBits <= std::uint64_t{1} << 62);

  // The anchor that rounds to multiples of 2^quantum.
  REPDIFF_SHARED static double anchor(int quantum) { return 1.5 * power_of_two(quantum + 52); }

  REPDIFF_SHARED static double split_off(double& anchored, double term) {
    const double before = anchored;
    anchored += term;
    return term - (anchored - before);
  }

  Partial anchors_;
  std::int64_t upper_total_ = 0;
  std::int64_t lower_total_ = 0;
};

}  // namespace repdiff::cuda
