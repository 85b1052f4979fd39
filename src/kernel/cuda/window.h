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
  // For terms of magnitude up to 2^top.
  REPDIFF_SHARED explicit Window(int top)
      : upper_anchor_(anchor(top - kBits)), lower_anchor_(anchor(top - 2 * kBits - 1)) {}

  // Returns whether the term has a rest.
  REPDIFF_SHARED bool take(double term) {
    const double upper = term + upper_anchor_;
    const double remainder = term - (upper - upper_anchor_);
    const double lower = remainder + lower_anchor_;
    upper_total_ += bits_as<std::uint64_t>(upper);
    lower_total_ += bits_as<std::uint64_t>(lower);
    return lower - lower_anchor_ != remainder;
  }

  // What take() left of this term.
  REPDIFF_SHARED Term rest_of(double term) const {
    const double remainder = term - (term + upper_anchor_ - upper_anchor_);
    return term_of({remainder - (remainder + lower_anchor_ - lower_anchor_), 0});
  }

  REPDIFF_SHARED void add_to(Sink& sink, SumKind kind, std::uint32_t terms_taken) const {
    sink.add(kind, total_of(upper_total_, upper_anchor_, terms_taken));
    sink.add(kind, total_of(lower_total_, lower_anchor_, terms_taken));
  }

 private:
  // Leaves room in 63 bits for kMaxPerThread terms.
  static constexpr int kBits = 46;
  static_assert(kMaxPerThread << kBits <= std::uint64_t{1} << 62);

  // The anchor that rounds to multiples of 2^quantum.
  REPDIFF_SHARED static double anchor(int quantum) { return 1.5 * power_of_two(quantum + 52); }

  REPDIFF_SHARED static Term total_of(std::uint64_t total, double anchor, std::uint32_t terms) {
    return {static_cast<std::int64_t>(total - terms * bits_as<std::uint64_t>(anchor)),
            term_of({anchor, 0}).exponent};
  }

  double upper_anchor_;
  double lower_anchor_;
  std::uint64_t upper_total_ = 0;
  std::uint64_t lower_total_ = 0;
};

}  // namespace repdiff::cuda
