// What each GPU thread runs. Threads meet only through integer atomics, so that the host can run
// the same code for a simulated grid, one thread after another.
//
// A thread takes a pack of neighbouring pairs at a time. One branch-free stretch adds up sums and
// counts. The few pairs that may set a record, leave a remainder or are not ordinary then go one by
// one through the definitions in tally.h.
#pragma once

#include "kernel/cuda/gates.h"
#include "kernel/cuda/source.h"
#include "kernel/cuda/window.h"

namespace repdiff::cuda {

// The threads of a warp that have diverged stay apart until a vote like this one reconverges them.
REPDIFF_SHARED bool any_in_warp(bool condition) {
#ifdef __CUDA_ARCH__
  return __any_sync(~0U, condition);
#else
  return condition;
#endif
}

template <class Source>
class Scanner {
 public:
  using Float = typename Source::Float;
  using Pack = typename Source::Pack;
  static constexpr int kPack = Source::kPack;

  REPDIFF_SHARED Scanner(const Launch& launch, BlockMemory& memory, unsigned thread)
      : launch_(launch),
        config_(launch.pairing.config),
        sink_{memory, thread, tail_is_histogram(config_)},
        least_word_(leading_word(
            greater(static_cast<Float>(config_.threshold.flush_below), power(kLeastTop)))),
        whole_(config_.tracks_tail) {}

  // All threads of a warp call this together; `first` may lie past the end.
  REPDIFF_SHARED void add_pack(std::uint32_t first) {
    Pack a;
    Pack b;
    unlike_ |= Source::load(launch_, first, a, b);
    unsigned special = 0;
    if (any_in_warp(!fits(a, b) || first + kPack > launch_.count || whole_)) {
      special = take_out_special(first, a, b);
      if (!fits(a, b)) raise_windows(a, b);
      if (whole_) check_whole(a, b);
      any_in_warp(true);
    }
    const unsigned gated = count_ordinary(a, b);
    const bool summed = sum_ordinary(a, b);
    if (any_in_warp((special | gated) != 0 || !summed))
      add_one_by_one(first, special, gated, summed);
  }

  REPDIFF_SHARED void finish() {
    empty_windows();
    sink_.count(kDiffering, differing_);
    if (unlike_) sink_.count(kUnlikeBits);
    if (config_.threshold.on) {
      sink_.count(kSignificant, differing_);
      sink_.count(kSignificantExponents, exponents_ - differing_ * (kBias - 1));
    }
  }

 private:
  static constexpr bool kDouble = sizeof(Float) == 8;
  static constexpr int kBias = kDouble ? 1023 : 127;
  // Ordinary magnitudes are zero, or lie between these powers of two.
  static constexpr int kLeastTop = kDouble ? kLeastOrdinary : -126;
  static constexpr int kGreatestTop = kDouble ? kGreatestOrdinary : 120;
  // Windows are raised this many binades past what is needed, so that it seldom happens.
  static constexpr int kHeadroom = 3;

  REPDIFF_SHARED static Float power(int exponent) {
    return static_cast<Float>(power_of_two(exponent));
  }

  // The leading 32 bits of a magnitude, which hold its exponent.
  REPDIFF_SHARED static std::uint32_t leading_word(Float magnitude) {
    return static_cast<std::uint32_t>(bits_as<BitsOf<Float>>(magnitude) >> (kDouble ? 32 : 0));
  }
  REPDIFF_SHARED static std::uint32_t biased_exponent(Float magnitude) {
    return leading_word(magnitude) >> (kDouble ? 20 : 23);
  }

  // Less than least_word_ if the pair is tiny; zero wraps round. In f64 one tiny side is enough to
  // make the difference's square underflow.
  REPDIFF_SHARED static std::uint32_t tiny_word(Float a, Float b) {
    const auto below = [](Float x) {
      return leading_word(bits_as<Float>(bits_as<BitsOf<Float>>(x) - 1));
    };
    return kDouble ? lesser(below(std::fabs(a)), below(std::fabs(b)))
                   : below(larger_magnitude(a, b));
  }

  // Whether all pairs are ordinary, and within the windows.
  REPDIFF_SHARED bool fits(const Pack& a, const Pack& b) const {
    bool within = true;
    std::uint32_t least = ~0U;
    REPDIFF_UNROLL
    for (int i = 0; i < kPack; ++i) {
      const Float x = Source::value(a.elements[i]);
      const Float y = Source::value(b.elements[i]);
      within &= larger_magnitude(x, y) < size_limit_;
      within &= std::fabs(x - y) < diff_limit_;
      least = lesser(least, tiny_word(x, y));
    }
    return within && least >= least_word_;
  }

  // Replaces by (0, 0) the pairs that are not ordinary, and returns a bit for each of them.
  REPDIFF_SHARED unsigned take_out_special(std::uint32_t first, Pack& a, Pack& b) {
    unsigned special = 0;
    unsigned taken_out = 0;
    REPDIFF_UNROLL
    for (int i = 0; i < kPack; ++i) {
      const Float x = Source::value(a.elements[i]);
      const Float y = Source::value(b.elements[i]);
      const bool ordinary = std::fabs(x) < power(kGreatestTop) &&
                            std::fabs(y) < power(kGreatestTop) && tiny_word(x, y) >= least_word_;
      if (ordinary && first + i < launch_.count) continue;
      special |= 1U << i;
      ++taken_out;
      a.elements[i] = b.elements[i] = 0;
    }
    // The zeros will be counted in the histogram like any pair.
    sink_.count(0, 0U - taken_out);
    return special;
  }

  REPDIFF_SHARED void raise_windows(const Pack& a, const Pack& b) {
    Float size = 0;
    Float diff = 0;
    REPDIFF_UNROLL
    for (int i = 0; i < kPack; ++i) {
      const Float x = Source::value(a.elements[i]);
      const Float y = Source::value(b.elements[i]);
      size = larger_magnitude(size, larger_magnitude(x, y));
      diff = larger_magnitude(diff, x - y);
    }
    const auto raise = [](Float& limit, Float met, int at_most) {
      const int exponent = static_cast<int>(biased_exponent(greater(met, limit))) - kBias;
      const int top = lesser(met < limit ? exponent : exponent + 1 + kHeadroom, at_most);
      limit = power(top);
      return top;
    };
    empty_windows();
    const int diff_top = raise(diff_limit_, diff, kGreatestTop + 1);
    diffs_ = Window(diff_top);
    squared_diffs_ = Window(2 * diff_top);
    squared_sums_ = Window(2 * (raise(size_limit_, size, kGreatestTop) + 1));
  }

  REPDIFF_SHARED void empty_windows() {
    diffs_.add_to(sink_, kDiffs);
    squared_diffs_.add_to(sink_, kSquaredDiffs);
    squared_sums_.add_to(sink_, kSquaredSums);
  }

  REPDIFF_SHARED void check_whole(const Pack& a, const Pack& b) {
    REPDIFF_UNROLL
    for (int i = 0; i < kPack; ++i) {
      whole_ &= is_small_whole(config_.tail_type, Source::value(a.elements[i]));
      whole_ &= is_small_whole(config_.tail_type, Source::value(b.elements[i]));
    }
    if (!whole_) sink_.mark_fractional();
  }

  // Returns a bit for each pair that a gate stops.
  REPDIFF_SHARED unsigned count_ordinary(const Pack& a, const Pack& b) {
    // The differing pairs' number in the high half, and their exponents in the low half.
    std::uint32_t differing = 0;
    unsigned gated = 0;
    REPDIFF_UNROLL
    for (int i = 0; i < kPack; ++i) {
      const Float x = Source::value(a.elements[i]);
      const Float y = Source::value(b.elements[i]);
      const auto apart = Source::distance_of(config_.distance_unit, a.elements[i], b.elements[i]);
      sink_.count(bit_width(apart));
      if (gates_.stop(x, y, apart)) gated |= 1U << i;
      if (x == y) continue;
      differing += biased_exponent(larger_magnitude(x, y)) + (1U << 16);
      if (!Source::kPlain && config_.tracks_tail && !sink_.tail_follows_histogram) {
        sink_.count_tail(bit_width(distance({config_.tail_type, 0}, x, y)));
      }
    }
    differing_ += differing >> 16;
    exponents_ += differing & 0xffff;
    return gated;
  }

  // Adds the whole pack, or nothing if a term leaves a remainder.
  REPDIFF_SHARED bool sum_ordinary(const Pack& a, const Pack& b) {
    Window::Partial diffs = diffs_.begin();
    Window::Partial squared_diffs = squared_diffs_.begin();
    Window::Partial squared_sums = squared_sums_.begin();
    bool rest = false;
    REPDIFF_UNROLL
    for (int i = 0; i < kPack; ++i) {
      const double x = Source::value(a.elements[i]);
      const double y = Source::value(b.elements[i]);
      rest |= diffs.take_leaves_remainder(x - y);
      rest |= squared_diffs.take_leaves_remainder((x - y) * (x - y));
      rest |= squared_sums.take_leaves_remainder((x + y) * (x + y));
    }
    if (rest) return false;
    diffs_.keep(diffs);
    squared_diffs_.keep(squared_diffs);
    squared_sums_.keep(squared_sums);
    return true;
  }

  // Pairs are read again, since a register cannot be indexed.
  REPDIFF_SHARED void add_one_by_one(std::uint32_t first, unsigned special, unsigned gated,
                                     bool summed) {
    const Pairing& pairing = launch_.pairing;
    for (unsigned left = summed ? special | gated : (1U << kPack) - 1; any_in_warp(left != 0);
         left &= left - 1) {
      const unsigned bit = left & (0U - left);
      const std::uint32_t index = first + bit_width(bit) - 1;
      if (bit == 0 || index >= launch_.count) continue;
      if ((special & bit) != 0) {
        tally_pair(sink_, config_, Source::decoded(pairing.a, launch_.a, index),
                   Source::decoded(pairing.b, launch_.b, index), index);
        continue;
      }
      const auto a = Source::element_at(pairing.a, launch_.a, index);
      const auto b = Source::element_at(pairing.b, launch_.b, index);
      const MeasuredPair pair = measure_ordinary_pair(
          Source::value(a), Source::value(b), Source::distance_of(config_.distance_unit, a, b));
      if ((gated & bit) != 0) tally_records(sink_, config_, pair, index);
      if (summed) continue;
      diffs_.add_alone(sink_, kDiffs, pair.d.value);
      squared_diffs_.add_alone(sink_, kSquaredDiffs, pair.d.value * pair.d.value);
      squared_sums_.add_alone(sink_, kSquaredSums, pair.s.value * pair.s.value);
    }
    // The whole warp is here anyway, so all may as well learn the latest records.
    gates_.tighten(config_, sink_.memory, sink_.thread);
  }

  const Launch& launch_;
  const KernelConfig& config_;
  Sink sink_;
  Gates<Source> gates_;
  std::uint32_t least_word_;
  // Values and differences below these fit the windows.
  Float size_limit_ = power(kLeastTop);
  Float diff_limit_ = power(kLeastTop);
  Window diffs_{kLeastTop};
  Window squared_diffs_{2 * kLeastTop};
  Window squared_sums_{2 * (kLeastTop + 1)};
  std::uint32_t differing_ = 0;
  std::uint32_t exponents_ = 0;  // biased
  bool whole_;
  bool unlike_ = false;
};

// Neighbouring threads take neighbouring packs, and the grid strides over the rest.
template <class Source>
REPDIFF_SHARED void scan(const Launch& launch, BlockMemory& memory, unsigned block, unsigned blocks,
                         unsigned thread) {
  Scanner<Source> scanner(launch, memory, thread);
  constexpr std::uint32_t kPerBlock = kThreads * Source::kPack;
  for (std::uint32_t first = block * kPerBlock; first < launch.count; first += blocks * kPerBlock) {
    const std::uint32_t own = first + thread * Source::kPack;
    Source::prefetch(launch, own + blocks * kPerBlock);
    scanner.add_pack(own);
  }
  scanner.finish();
}

}  // namespace repdiff::cuda
