// The results of a GPU launch, and the integer atomics that fill it. Integer addition and maximum
// give the same result in any order, which floating-point atomics would not.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernel/tally.h"

namespace repdiff::cuda {

constexpr unsigned kThreads = 256;  // in a block
constexpr unsigned kWarp = 32;
constexpr unsigned kMaxBlocks = 1024;
// Bounds that keep a thread's integer totals, and positions within a launch, from overflowing.
constexpr std::uint64_t kMaxPerThread = std::uint64_t{1} << 16;
constexpr std::uint64_t kMaxPerLaunch = std::uint64_t{1} << 31;

// The most pairs that a grid of this size can take at once.
constexpr std::uint64_t launch_capacity(unsigned blocks) {
  const std::uint64_t capacity = std::uint64_t{blocks} * kThreads * kMaxPerThread;
  return capacity < kMaxPerLaunch ? capacity : kMaxPerLaunch;
}

// The rows of counts. Those below kWidths are the histogram.
enum Row : std::uint8_t {
  kDiffering = kWidths,
  kMismatched,
  kNonFinite,
  kBeyond,
  kSignificant,
  kSignificantExponents,  // the only one that can be negative
  kUnlikeBits,
  kFractional,
  kRows
};

// Each is kept as a maximum of keys, with 0 for "none yet".
enum Extreme : std::uint8_t {
  kMinDiff,
  kMaxDiff,
  kLeastA,
  kGreatestA,
  kMaxDistance,
  kMaxRelative,
  kExtremes
};

// Orders doubles as integers, from 1 for minus infinity.
REPDIFF_SHARED std::uint64_t order_key(double x) {
  const auto bits = bits_as<std::uint64_t>(x);
  return (bits >> 63 != 0 ? ~bits : bits | std::uint64_t{1} << 63) - (std::uint64_t{1} << 52) + 2;
}

REPDIFF_SHARED double ordered_value(std::uint64_t key) {
  const std::uint64_t bits = (key == 0 ? 1 : key) + (std::uint64_t{1} << 52) - 2;
  return bits_as<double>(bits >> 63 != 0 ? bits << 1 >> 1 : ~bits);
}

// The inputs of one launch.
struct Launch {
  const void* a;
  const void* b;
  std::uint32_t count;
  Pairing pairing;
};

// Added to by all blocks, and so zero at first.
struct Totals {
  std::int64_t limbs[kSumKinds][Digits::kLimbs];
  std::int64_t rows[kRows];
  std::int64_t tail[kWidths];
  std::uint64_t extremes[kExtremes];
  std::uint32_t over_limit[kExcuseCount];
};

struct BlockArgmax {
  std::uint64_t key;
  std::uint64_t position;
  // As they lie in memory.
  unsigned char a[8];
  unsigned char b[8];
};

struct Results {
  Totals totals;
  BlockArgmax argmaxes[kMaxBlocks][kArgmaxKinds];

  static constexpr std::size_t bytes_used(unsigned blocks) {
    return sizeof(Totals) + blocks * sizeof(argmaxes[0]);
  }
};

// The host runs one simulated thread at a time, and needs no atomics.

REPDIFF_SHARED std::uint32_t atomic_add(std::uint32_t& total, std::uint32_t amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&total, amount);
#else
  return (total += amount) - amount;
#endif
}

REPDIFF_SHARED void atomic_add(std::int64_t& total, std::int64_t amount) {
  if (amount == 0) return;
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(&total), static_cast<unsigned long long>(amount));
#else
  total += amount;
#endif
}

REPDIFF_SHARED std::uint64_t latest(const std::uint64_t& shared) {
  return *static_cast<const volatile std::uint64_t*>(&shared);
}

REPDIFF_SHARED void atomic_raise(std::uint64_t& maximum, std::uint64_t key) {
  if (key <= latest(maximum)) return;
#ifdef __CUDA_ARCH__
  atomicMax(reinterpret_cast<unsigned long long*>(&maximum), static_cast<unsigned long long>(key));
#else
  maximum = key;
#endif
}

// Merges the results of a launch of `blocks` blocks, whose first pair had `first_position`.
void merge_results(Summary& summary, const Launch& launch, unsigned blocks, const Results& results,
                   std::uint64_t first_position);

}  // namespace repdiff::cuda
