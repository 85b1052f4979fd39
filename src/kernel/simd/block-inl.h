// Blocks, and the loops over them that every stage shares.

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "kernel/tally.h"

HWY_BEFORE_NAMESPACE();
namespace repdiff::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Few enough pairs to stay in the first-level cache from one stage to the next.
constexpr int kBlockLog2 = 10;
constexpr std::size_t kBlock = std::size_t{1} << kBlockLog2;
// Blocks are padded to a multiple of this, so that no loop needs a remainder.
constexpr std::size_t kPadding = 64;

template <class T>
struct alignas(64) BlockArray : std::array<T, kBlock + kPadding> {};

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vec = hn::Vec<Tag<T>>;
template <class T>
using Mask = hn::Mask<Tag<T>>;
template <class T>
constexpr std::size_t kLanes = HWY_LANES(T);

// Blocks are worked on as float or double, whichever holds both sides exactly.
template <class T>
constexpr DType kDTypeOf = sizeof(T) == 4 ? DType::f32 : DType::f64;
template <class T>
constexpr int kMantissa = mantissa_bits(kDTypeOf<T>);
template <class T>
constexpr int kBias = 1 - least_normal_exponent(kDTypeOf<T>);
template <class T>
constexpr T kInfinity = std::numeric_limits<T>::infinity();

// The stored elements that follow a block. Fetching them while it is worked on hides the wait for
// memory. They may lie past the end of the array, which a prefetch does not mind.
struct Prefetcher {
  const std::byte* elements = nullptr;
  std::size_t element_size = 0;

  HWY_INLINE void fetch(std::size_t i) const { __builtin_prefetch(elements + i * element_size); }
};

// Where the pairs of a block stood before others were taken out.
template <class T>
class Origins {
  static_assert(kLanes<T> <= 16);

 public:
  // Notes which lanes of a vector were kept, and that they were moved to index `first`.
  HWY_INLINE void note(std::size_t vector, std::size_t first, std::uint64_t lanes) {
    vectors_[vector] = static_cast<std::uint32_t>(first << 16 | lanes);
  }
  void finish(std::size_t vectors, const Origins* earlier) {
    count_ = vectors;
    earlier_ = earlier;
  }

  std::size_t operator[](std::size_t i) const {
    const auto* vector =
        std::upper_bound(vectors_.data(), vectors_.data() + count_, i << 16 | 0xffff) - 1;
    std::uint64_t lanes = *vector & 0xffff;
    for (std::size_t before = *vector >> 16; before < i; ++before) lanes &= lanes - 1;
    const std::size_t index = (vector - vectors_.data()) * kLanes<T> + std::countr_zero(lanes);
    return earlier_ != nullptr ? (*earlier_)[index] : index;
  }

 private:
  std::array<std::uint32_t, kBlock / kLanes<T>> vectors_;
  std::size_t count_ = 0;
  const Origins* earlier_ = nullptr;
};

// The pairs past `valid` are (0, 0), and add nothing to any sum.
template <class T>
struct Block {
  const T* a;
  const T* b;
  std::size_t padded;
  std::size_t valid;
  std::uint64_t first_position;
  Prefetcher after_a;
  Prefetcher after_b;
  const Origins<T>* origins = nullptr;

  std::uint64_t position(std::size_t i) const {
    return first_position + (origins != nullptr ? (*origins)[i] : i);
  }
};

HWY_INLINE const void* advanced(const void* elements, DType type, std::size_t count) {
  return static_cast<const std::byte*>(elements) + count * size_of(type);
}

// Tries a shortcut less and less often while it keeps failing.
class Backoff {
 public:
  bool is_due() { return wait_ == 0 || --wait_ == 0; }
  void record(bool succeeded) { wait_ = penalty_ = succeeded ? 0 : std::min(4 * penalty_ + 1, 32); }

 private:
  int wait_ = 0;
  int penalty_ = 0;
};

template <class T>
HWY_INLINE Vec<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

template <class T>
HWY_INLINE Vec<T> load(const T* from) {
  return hn::LoadU(Tag<T>(), from);
}

template <class To, class V>
HWY_INLINE Vec<To> as(V vector) {
  return hn::BitCast(Tag<To>(), vector);
}

template <class V>
HWY_INLINE auto bits_of(V vector) {
  return as<BitsOf<hn::TFromV<V>>>(vector);
}

template <class T>
HWY_INLINE Vec<double> load_doubles(const T* from) {
  if constexpr (sizeof(T) == 8) {
    return load(from);
  } else {
    return hn::PromoteTo(Tag<double>(), hn::LoadU(hn::Rebind<T, Tag<double>>(), from));
  }
}

template <class V>
HWY_INLINE auto greatest_lane(V vector) {
  return hn::GetLane(hn::MaxOfLanes(hn::DFromV<V>(), vector));
}

template <class V>
HWY_INLINE auto least_lane(V vector) {
  return hn::GetLane(hn::MinOfLanes(hn::DFromV<V>(), vector));
}

template <class V>
HWY_INLINE auto lane_total(V vector) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<V>(), vector));
}

// The greatest lane of value_at(i) over a block.
template <class T, class ValueAt>
HWY_INLINE T greatest_of(std::size_t padded, ValueAt value_at) {
  Vec<T> even = value_at(0);
  Vec<T> odd = even;
  for (std::size_t i = 0; i < padded; i += 2 * kLanes<T>) {
    even = hn::Max(even, value_at(i));
    odd = hn::Max(odd, value_at(i + kLanes<T>));
  }
  return greatest_lane(hn::Max(even, odd));
}

// The first index at which mask_at(i) is true, or `padded`.
template <class T, class MaskAt>
HWY_INLINE std::size_t find_first(std::size_t padded, MaskAt mask_at) {
  for (std::size_t i = 0; i < padded; i += kLanes<T>) {
    const std::intptr_t lane = hn::FindFirstTrue(Tag<T>(), mask_at(i));
    if (lane >= 0) return i + static_cast<std::size_t>(lane);
  }
  return padded;
}

// A bit for each lane.
template <class T>
HWY_INLINE std::uint64_t lanes_of(Mask<T> mask) {
  // Loading more than was stored would stall.
  hwy::UnsignedFromSize<(kLanes<T> + 7) / 8> lanes = 0;
  hn::StoreMaskBits(Tag<T>(), mask, reinterpret_cast<std::uint8_t*>(&lanes));
  return lanes;
}

template <class Visit>
HWY_INLINE void for_each_bit(std::uint64_t bits, std::size_t first, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(first + std::countr_zero(bits));
}

// Positions are looked for only when a block sets a record, which soon becomes rare.
template <class Lane, class T, class MaskAt>
HWY_INLINE void offer_first(Argmax& argmax, std::uint64_t key, const Block<T>& block,
                            MaskAt mask_at) {
  if (!argmax.yields_to(key, block.first_position)) return;
  argmax.offer(key, block.position(find_first<Lane>(block.padded, mask_at)));
}

}  // namespace repdiff::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
