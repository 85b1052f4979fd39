// Include this before Highway, in a file whose code is compiled once for each target.
//
// It stands in for HWY_DYNAMIC_DISPATCH, which needs Highway's shared library: loading version 1.0
// of that spends 5 ms on calibrating a timer.
#pragma once

#include <array>
#include <cstddef>

// The scalar target is wanted even where the baseline has vectors.
#define HWY_COMPILE_ALL_ATTAINABLE
// Other x86 targets add nothing that we use, and scalable vectors cannot be kept in structs.
#define HWY_DISABLED_TARGETS \
  (~(HWY_SCALAR | HWY_EMU128 | HWY_SSE4 | HWY_AVX2 | HWY_AVX3 | HWY_NEON))

// Each target's version of a function, best first; null where there is none.
#define REPDIFF_VERSIONS(function)                                                     \
  (std::array<decltype(HWY_CHOOSE_FALLBACK(function)), 5>{                             \
      HWY_CHOOSE_AVX3(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_SSE4(function), \
      HWY_CHOOSE_NEON(function), HWY_CHOOSE_FALLBACK(function)})

#define REPDIFF_DISPATCH(function) REPDIFF_VERSIONS(function)[::repdiff::simd::chosen_version()]

namespace repdiff::simd {

// An index into REPDIFF_VERSIONS.
std::size_t chosen_version();

}  // namespace repdiff::simd
