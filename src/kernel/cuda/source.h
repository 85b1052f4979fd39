// Where a thread's pairs come from: plain floats of one type, which are worth a kernel each, or any
// other encoding.
#pragma once

#include <type_traits>

#include "kernel/cuda/totals.h"

namespace repdiff::cuda {

template <DType kType>
struct PlainSource {
  using Element =
      std::conditional_t<kType == DType::f64, std::uint64_t,
                         std::conditional_t<kType == DType::f32, std::uint32_t, std::uint16_t>>;
  using Float = std::conditional_t<kType == DType::f64, double, float>;
  using Distance = BitsOf<Float>;
  static constexpr bool kPlain = true;
  static constexpr int kPack = kType == DType::f32 ? 8 : 4;

  struct alignas(sizeof(Element) == 2 ? 8 : 16) Pack {
    Element elements[kPack];
  };

  // Too few threads fit on a multiprocessor to hide the latency of its memory otherwise.
  REPDIFF_SHARED static void prefetch([[maybe_unused]] const Launch& launch,
                                      [[maybe_unused]] std::uint32_t first) {
#ifdef __CUDA_ARCH__
    if (first >= launch.count) return;
    asm volatile("prefetch.global.L2 [%0];" ::"l"(static_cast<const Element*>(launch.a) + first));
    asm volatile("prefetch.global.L2 [%0];" ::"l"(static_cast<const Element*>(launch.b) + first));
#endif
  }

  // Zeros past the end. Returns whether any pair's bits differ.
  REPDIFF_SHARED static bool load(const Launch& launch, std::uint32_t first, Pack& a, Pack& b) {
    const Element* all_a = static_cast<const Element*>(launch.a) + first;
    const Element* all_b = static_cast<const Element*>(launch.b) + first;
    const auto addresses =
        reinterpret_cast<std::uintptr_t>(launch.a) | reinterpret_cast<std::uintptr_t>(launch.b);
    if (first + kPack <= launch.count && addresses % alignof(Pack) == 0) {
      a = *reinterpret_cast<const Pack*>(all_a);
      b = *reinterpret_cast<const Pack*>(all_b);
    } else {
      REPDIFF_UNROLL
      for (int i = 0; i < kPack; ++i) {
        a.elements[i] = first + i < launch.count ? all_a[i] : 0;
        b.elements[i] = first + i < launch.count ? all_b[i] : 0;
      }
    }
    Element unlike = 0;
    REPDIFF_UNROLL
    for (int i = 0; i < kPack; ++i) unlike |= a.elements[i] ^ b.elements[i];
    return unlike != 0;
  }

  REPDIFF_SHARED static Float value(Element bits) {
    if constexpr (kType == DType::f16) {
      return f16_value(bits);
    } else if constexpr (kType == DType::bf16) {
      return bf16_value(bits);
    } else {
      return bits_as<Float>(bits);
    }
  }

  REPDIFF_SHARED static Element element_at(const Encoding& /*encoding*/, const void* elements,
                                           std::uint32_t index) {
    return static_cast<const Element*>(elements)[index];
  }

  REPDIFF_SHARED static Decoded decoded(const Encoding& encoding, const void* elements,
                                        std::uint32_t index) {
    return {value(element_at(encoding, elements, index)), false};
  }

  // A float's rank is its bit pattern without the sign.
  REPDIFF_SHARED static Distance distance_of(const DistanceUnit& /*unit*/, Element a, Element b) {
    constexpr Distance kSign = Distance{1} << (8 * sizeof(Element) - 1);
    // Equal sign bits cancel in the difference, and one is left in the sum of opposite ones.
    const bool opposite = static_cast<std::make_signed_t<Element>>(a ^ b) < 0;
    return opposite ? rank_distance<Distance>(a, b, true) - kSign
                    : rank_distance<Distance>(a, b, false);
  }
};

struct EncodedSource {
  using Element = double;
  using Float = double;
  using Distance = std::uint64_t;
  static constexpr bool kPlain = false;
  static constexpr int kPack = 2;

  struct Pack {
    Element elements[kPack];
  };

  // Decoding takes longer than the memory does.
  REPDIFF_SHARED static void prefetch(const Launch& /*launch*/, std::uint32_t /*first*/) {}

  REPDIFF_SHARED static bool load(const Launch& launch, std::uint32_t first, Pack& a, Pack& b) {
    const Pairing& pairing = launch.pairing;
    bool unlike = false;
    REPDIFF_UNROLL
    for (int i = 0; i < kPack; ++i) {
      a.elements[i] = b.elements[i] = 0;
      if (first + i >= launch.count) continue;
      const std::uint64_t stored_a = stored_bits(pairing.a, launch.a, first + i);
      const std::uint64_t stored_b = stored_bits(pairing.b, launch.b, first + i);
      const Decoded x = decode(pairing.a, stored_a);
      const Decoded y = decode(pairing.b, stored_b);
      unlike = unlike || !same_bits(pairing, stored_a, x, stored_b, y);
      a.elements[i] = x.value;
      b.elements[i] = y.value;
    }
    return unlike;
  }

  REPDIFF_SHARED static Float value(Element element) { return element; }

  REPDIFF_SHARED static Decoded decoded(const Encoding& encoding, const void* elements,
                                        std::uint32_t index) {
    return decode(encoding, stored_bits(encoding, elements, index));
  }

  REPDIFF_SHARED static Element element_at(const Encoding& encoding, const void* elements,
                                           std::uint32_t index) {
    return decoded(encoding, elements, index).value;
  }

  REPDIFF_SHARED static Distance distance_of(const DistanceUnit& unit, Element a, Element b) {
    return distance(unit, a, b);
  }
};

// Calls use(Source()) with the fastest source that serves the pairing.
template <class Use>
void with_source(const Pairing& pairing, Use use) {
  const DType type = pairing.a.type;
  const auto plain = [&](const Encoding& e) {
    return e.type == type && !e.big_endian && !e.packed && e.missing_count == 0 &&
           !e.nan_is_missing;
  };
  const KernelConfig& config = pairing.config;
  if (!plain(pairing.a) || !plain(pairing.b) || config.distance_unit != DistanceUnit{type, 0} ||
      config.tracks_tail != tail_is_histogram(config)) {
    return use(EncodedSource());
  }
  switch (type) {
    case DType::f16:
      return use(PlainSource<DType::f16>());
    case DType::bf16:
      return use(PlainSource<DType::bf16>());
    case DType::f32:
      return use(PlainSource<DType::f32>());
    default:
      return use(PlainSource<DType::f64>());
  }
}

}  // namespace repdiff::cuda
