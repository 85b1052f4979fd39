// What each GPU thread runs. Threads meet only through integer atomics, so that the host can run
// the same code for a simulated grid, one thread after another.
//
// A thread takes a pack of neighbouring pairs at a time. One branch-free stretch adds up sums and
// counts, and notes the few pairs that may set a record or leave a rest; those, and pairs that are
// not ordinary, then go one by one through the definitions in tally.h.
#pragma once

#include "kernel/cuda/gates.h"
#include "kernel/cuda/source.h"
#include "kernel/cuda/window.h"

namespace repdiff::cuda {

// The leading 32 bits of a magnitude, which order magnitudes by exponent and put NaN last.
REPDIFF_SHARED std::uint32_t leading_word(float x) {
  return bits_as<std::uint32_t>(x) & 0x7fffffffU;
}
REPDIFF_SHARED std::uint32_t leading_word(double x) {
  return static_cast<std::uint32_t>(bits_as<std::uint64_t>(x) >> 32) & 0x7fffffffU;
}

template <class Source>
class Scanner {
 public:
  using Float = typename Source::Float;
  using Pack = typename Source::Pack;
  static constexpr int kPack = Source::kPack;

  REPDIFF_SHARED Scanner(const Launch& launch, BlockMemory& memory, unsigned thread)
      : launch_(launch),
        gauge_(launch.pairing.gauge),
        sink_{memory, thread, tail_is_histogram(gauge_)},
        least_word_(leading_word(greater(static_cast<Float>(gauge_.screen.flush_below), kLeast))),
        whole_(gauge_.tracks_tail) {}

  REPDIFF_SHARED void add_pack(std::uint32_t first) {
    Pack a;
    Pack b;
    unlike_ |= Source::load(launch_, first, a, b);
    unsigned odd = 0;
    if (const Words words = words_of(a, b); !fits(words) || first + kPack > launch_.count) {
      odd = take_out_odd(first, a, b);
      raise_windows(words_of(a, b));
    }
    if (whole_) check_whole(a, b);
    const unsigned noted = add_ordinary(a, b) & ~odd;
    if ((odd | noted) != 0) add_one_by_one(first, odd, noted);
  }

  REPDIFF_SHARED void finish() {
    empty_windows();
    sink_.count(kDiffering, differing_);
    if (unlike_) sink_.count(kUnlikeBits);
    if (gauge_.screen.on) {
      sink_.count(kSignificant, differing_);
      sink_.count(kSignificantExponents, exponents_ - differing_ * (kBias - 1));
    }
  }

 private:
  static constexpr bool kDouble = sizeof(Float) == 8;
  static constexpr int kBias = kDouble ? 1023 : 127;
  static constexpr int kWordMantissa = kDouble ? 20 : 23;
  static constexpr Float kLeast = Float(kDouble ? kLeastOrdinary : 0x1p-126);
  static constexpr Float kGreatest = Float(kDouble ? kGreatestOrdinary : 0x1p120);
  static constexpr int kLeastTop = kDouble ? -450 : -126;
  static constexpr int kGreatestTop = kDouble ? 500 : 120;
  // Windows are raised this many binades past what is needed, so that it seldom happens.
  static constexpr int kHeadroom = 2;

  struct Words {
    std::uint32_t size = 0;
    std::uint32_t diff = 0;
    bool tiny = false;
  };

  // In f64 the difference of two ordinary values has an ordinary square only if neither is tiny.
  REPDIFF_SHARED bool is_tiny(Float a, Float b) const {
    const auto tiny = [&](Float x) { return leading_word(x) < least_word_ && x != 0; };
    return kDouble ? tiny(a) || tiny(b) : tiny(larger_magnitude(a, b));
  }

  REPDIFF_SHARED Words words_of(const Pack& a, const Pack& b) const {
    Words words;
    REPDIFF_UNROLL
    for (int i = 0; i < kPack; ++i) {
      const Float x = Source::value(a.elements[i]);
      const Float y = Source::value(b.elements[i]);
      words.size = greater(words.size, size_word(x, y));
      words.diff = greater(words.diff, leading_word(x - y));
      words.tiny |= is_tiny(x, y);
    }
    return words;
  }

  REPDIFF_SHARED static std::uint32_t size_word(Float a, Float b) {
    return kDouble ? greater(leading_word(a), leading_word(b))
                   : leading_word(larger_magnitude(a, b));
  }

  REPDIFF_SHARED static std::uint32_t word_of_power(int exponent) {
    return static_cast<std::uint32_t>(exponent + kBias) << kWordMantissa;
  }

  REPDIFF_SHARED bool fits(const Words& words) const {
    return words.size < size_limit_ && words.diff < diff_limit_ && !words.tiny;
  }

  // Replaces by (0, 0) the pairs that are not ordinary, and returns a bit for each of them.
  REPDIFF_SHARED unsigned take_out_odd(std::uint32_t first, Pack& a, Pack& b) {
    unsigned odd = 0;
    unsigned taken_out = 0;
    REPDIFF_UNROLL
    for (int i = 0; i < kPack; ++i) {
      const Float x = Source::value(a.elements[i]);
      const Float y = Source::value(b.elements[i]);
      const bool ordinary = std::fabs(x) < kGreatest && std::fabs(y) < kGreatest && !is_tiny(x, y);
      if (ordinary && first + i < launch_.count) continue;
      odd |= 1U << i;
      ++taken_out;
      a.elements[i] = b.elements[i] = 0;
    }
    // The zeros will be counted in the histogram like any pair.
    if (odd != 0) sink_.count(0, 0U - taken_out);
    return odd;
  }

  REPDIFF_SHARED void raise_windows(const Words& words) {
    if (fits(words)) return;
    empty_windows();
    const auto top_for = [](std::uint32_t word, std::uint32_t limit) {
      const int exponent = static_cast<int>(greater(word, limit) >> kWordMantissa) - kBias;
      const int needed = word < limit ? exponent : exponent + 1 + kHeadroom;
      return lesser(needed, kGreatestTop + 1);
    };
    const int size_top = top_for(words.size, size_limit_);
    const int diff_top = top_for(words.diff, diff_limit_);
    size_limit_ = word_of_power(lesser(size_top, kGreatestTop));
    diff_limit_ = word_of_power(diff_top);
    diffs_ = Window(diff_top);
    squared_diffs_ = Window(2 * diff_top);
    squared_sums_ = Window(2 * (size_top + 1));
  }

  REPDIFF_SHARED void empty_windows() {
    diffs_.add_to(sink_, kDiffs, terms_);
    squared_diffs_.add_to(sink_, kSquaredDiffs, terms_);
    squared_sums_.add_to(sink_, kSquaredSums, terms_);
    terms_ = 0;
  }

  REPDIFF_SHARED void check_whole(const Pack& a, const Pack& b) {
    REPDIFF_UNROLL
    for (int i = 0; i < kPack; ++i) {
      whole_ = whole_ && is_small_whole(gauge_.tail_type, Source::value(a.elements[i])) &&
               is_small_whole(gauge_.tail_type, Source::value(b.elements[i]));
    }
    if (!whole_) sink_.mark_fractional();
  }

  // Returns a bit for each pair that needs a closer look.
  REPDIFF_SHARED unsigned add_ordinary(const Pack& a, const Pack& b) {
    unsigned noted = 0;
    terms_ += kPack;
    REPDIFF_UNROLL
    for (int i = 0; i < kPack; ++i) {
      const Float x = Source::value(a.elements[i]);
      const Float y = Source::value(b.elements[i]);
      const double d = double{x} - double{y};
      const double s = double{x} + double{y};
      const auto apart = Source::distance_of(gauge_.ruler, a.elements[i], b.elements[i]);
      sink_.count(bit_width(apart));
      if (x != y) {
        ++differing_;
        exponents_ += size_word(x, y) >> kWordMantissa;
      }
      bool note = diffs_.take(d);
      note |= squared_diffs_.take(d * d);
      note |= squared_sums_.take(s * s);
      note |= d < gates_.least_diff;
      note |= d > gates_.greatest_diff;
      note |= apart > gates_.distance;
      const Float inflated = std::fabs(x - y) * gates_.relative_factor;
      note |= inflated > std::fabs(x) && inflated > std::fabs(y);
      if constexpr (!Source::kPlain) {
        note |= x < gates_.least_a || x > gates_.greatest_a;
        if (gauge_.tracks_tail && !sink_.tail_follows_histogram && x != y) {
          sink_.count_tail(bit_width(distance({gauge_.tail_type, 0}, x, y)));
        }
      }
      if (note) noted |= 1U << i;
    }
    return noted;
  }

  REPDIFF_SHARED void add_one_by_one(std::uint32_t first, unsigned odd, unsigned noted) {
    const Pairing& pairing = launch_.pairing;
    for (unsigned left = odd | noted; left != 0; left &= left - 1) {
      const unsigned bit = left & (0U - left);
      const std::uint32_t index = first + bit_width(bit) - 1;
      if (index >= launch_.count) break;
      if ((odd & bit) != 0) {
        tally_pair(sink_, gauge_, Source::decoded(pairing.a, launch_.a, index),
                   Source::decoded(pairing.b, launch_.b, index), index);
        continue;
      }
      const auto a = Source::element_at(pairing.a, launch_.a, index);
      const auto b = Source::element_at(pairing.b, launch_.b, index);
      const Gap gap =
          ordinary_gap(Source::value(a), Source::value(b), Source::distance_of(gauge_.ruler, a, b));
      tally_records(sink_, gauge_, gap, index);
      sink_.add(kDiffs, diffs_.rest_of(gap.d.value));
      sink_.add(kSquaredDiffs, squared_diffs_.rest_of(gap.d.value * gap.d.value));
      sink_.add(kSquaredSums, squared_sums_.rest_of(gap.s.value * gap.s.value));
    }
    if (noted != 0) gates_.tighten(gauge_, sink_.memory, sink_.thread);
  }

  const Launch& launch_;
  const Gauge& gauge_;
  Sink sink_;
  Gates<Source> gates_;
  std::uint32_t least_word_;
  // Values and differences below these fit the windows.
  std::uint32_t size_limit_ = word_of_power(kLeastTop);
  std::uint32_t diff_limit_ = word_of_power(kLeastTop);
  Window diffs_{kLeastTop};
  Window squared_diffs_{2 * kLeastTop};
  Window squared_sums_{2 * (kLeastTop + 1)};
  std::uint32_t terms_ = 0;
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
  const std::uint32_t stride = blocks * kThreads * Source::kPack;
  for (std::uint32_t first = (block * kThreads + thread) * Source::kPack; first < launch.count;
       first += stride) {
    scanner.add_pack(first);
  }
  scanner.finish();
}

}  // namespace repdiff::cuda
