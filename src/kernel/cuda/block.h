// A block's shared memory: how its threads add to it, and how it is added to the launch's results.
#pragma once

#include "kernel/cuda/totals.h"

namespace repdiff::cuda {

// Shared memory has only 32-bit atomic addition in hardware.
struct SplitLimb {
  std::uint32_t low;
  std::uint32_t high;

  REPDIFF_SHARED void add(std::int64_t amount) {
    const auto low_part = static_cast<std::uint32_t>(amount);
    const bool carried = low_part != 0 && atomic_add(low, low_part) + low_part < low_part;
    const std::uint32_t high_part = static_cast<std::uint32_t>(amount >> 32) + (carried ? 1 : 0);
    if (high_part != 0) atomic_add(high, high_part);
  }
  REPDIFF_SHARED std::int64_t value() const {
    return static_cast<std::int64_t>(std::uint64_t{high} << 32 | low);
  }
};

struct BlockMemory {
  std::uint64_t extremes[kExtremes];
  // Each thread keeps its own argmaxes, since a key and a position cannot be swapped in at once.
  std::uint64_t argmax_keys[kArgmaxKinds][kThreads];
  std::uint32_t argmax_positions[kArgmaxKinds][kThreads];
  // A column for each lane, so that the threads of a warp never wait for each other.
  std::uint32_t rows[kRows * kWarp];
  // If tail_is_histogram, this holds only the tail's difference from the histogram.
  std::uint32_t tail[kWidths];
  std::uint32_t over_limit[kExcuseCount];
  SplitLimb limbs[kSumKinds][Digits::kLimbs];
};

REPDIFF_SHARED_RARELY void add_term(SplitLimb* limbs, Term term) {
  if (term.mantissa == 0) return;
  const Digits digits = digits_of(term);
  limbs[digits.first_limb].add(digits.low);
  limbs[digits.first_limb + 1].add(digits.middle);
  limbs[digits.first_limb + 2].add(digits.high);
}

// Receives what tally.h computes for a pair. A thread's positions only rise.
struct Sink {
  BlockMemory& memory;
  unsigned thread;
  bool tail_follows_histogram;
  std::uint32_t* column = &memory.rows[thread % kWarp];

  REPDIFF_SHARED void count(int row, std::uint32_t amount = 1) {
    const unsigned offset = row * kWarp;
    atomic_add(column[offset], amount);
  }

  REPDIFF_SHARED void include_diff(double d) {
    atomic_raise(memory.extremes[kMinDiff], order_key(-d));
    atomic_raise(memory.extremes[kMaxDiff], order_key(d));
  }
  REPDIFF_SHARED void include_reference(double a) {
    atomic_raise(memory.extremes[kLeastA], order_key(-a));
    atomic_raise(memory.extremes[kGreatestA], order_key(a));
  }
  REPDIFF_SHARED void include_distance(std::uint64_t distance) {
    atomic_raise(memory.extremes[kMaxDistance], distance);
  }
  REPDIFF_SHARED void offer(ArgmaxKind kind, std::uint64_t key, std::uint64_t position) {
    if (key <= memory.argmax_keys[kind][thread]) return;
    memory.argmax_keys[kind][thread] = key;
    memory.argmax_positions[kind][thread] = static_cast<std::uint32_t>(position);
    if (kind == kGreatestRelative) atomic_raise(memory.extremes[kMaxRelative], key - 1);
  }
  REPDIFF_SHARED void add(SumKind kind, Term term) { add_term(memory.limbs[kind], term); }
  REPDIFF_SHARED void count_compared(int width) {
    count(width);
    if (tail_follows_histogram) atomic_add(memory.tail[width], ~0U);
  }
  REPDIFF_SHARED void count_significant(int exponent) {
    count(kSignificant);
    count(kSignificantExponents, static_cast<std::uint32_t>(exponent));
  }
  REPDIFF_SHARED void count_differing() { count(kDiffering); }
  REPDIFF_SHARED void count_tail(int width) { atomic_add(memory.tail[width], 1); }
  REPDIFF_SHARED void count_beyond() { count(kBeyond); }
  REPDIFF_SHARED void count_over_limit(int exponent) {
    atomic_add(memory.over_limit[exponent - kLeastExcuse], 1);
  }
  REPDIFF_SHARED void count_mismatch() { count(kMismatched); }
  REPDIFF_SHARED void count_non_finite() { count(kNonFinite); }
  REPDIFF_SHARED void mark_fractional() { count(kFractional); }
};

// Every thread of a block calls this, then scan(), then publish(), with a barrier between them.
REPDIFF_SHARED void clear(BlockMemory& memory, unsigned thread) {
  constexpr std::uint64_t kZero = 0;
  auto* words = reinterpret_cast<std::uint64_t*>(&memory);
  for (unsigned i = thread; i < sizeof memory / sizeof kZero; i += kThreads) {
    memcpy(words + i, &kZero, sizeof kZero);
  }
}

REPDIFF_SHARED BlockArgmax best_argmax(const BlockMemory& memory, const Launch& launch, int kind) {
  BlockArgmax best{};
  for (unsigned thread = 0; thread < kThreads; ++thread) {
    const std::uint64_t key = memory.argmax_keys[kind][thread];
    const std::uint32_t position = memory.argmax_positions[kind][thread];
    if (!outranks(key, position, best.key, best.position)) continue;
    best.key = key;
    best.position = position;
  }
  if (best.key == 0) return best;
  const auto copy = [&](unsigned char* to, const void* elements, std::size_t size) {
    const unsigned char* from = static_cast<const unsigned char*>(elements) + best.position * size;
    REPDIFF_UNROLL
    for (std::size_t i = 0; i < sizeof best.a; ++i) to[i] = i < size ? from[i] : 0;
  };
  copy(best.a, launch.a, size_of(launch.pairing.a.type));
  copy(best.b, launch.b, size_of(launch.pairing.b.type));
  return best;
}

REPDIFF_SHARED void publish(const BlockMemory& memory, const Launch& launch, unsigned block,
                            unsigned thread, Results& results) {
  Totals& totals = results.totals;
  for (unsigned i = thread; i < kSumKinds * Digits::kLimbs; i += kThreads) {
    const unsigned kind = i / Digits::kLimbs;
    const unsigned limb = i % Digits::kLimbs;
    atomic_add(totals.limbs[kind][limb], memory.limbs[kind][limb].value());
  }
  for (unsigned i = thread; i < kExcuseCount; i += kThreads) {
    if (memory.over_limit[i] != 0) atomic_add(totals.over_limit[i], memory.over_limit[i]);
  }
  if (thread < kRows) {
    std::int64_t total = 0;
    for (unsigned lane = 0; lane < kWarp; ++lane) {
      total += static_cast<std::int32_t>(memory.rows[thread * kWarp + (lane + thread) % kWarp]);
    }
    atomic_add(totals.rows[thread], total);
    if (thread > 0 && thread < kWidths) {
      const std::int64_t counted = static_cast<std::int32_t>(memory.tail[thread]);
      atomic_add(totals.tail[thread],
                 counted + (tail_is_histogram(launch.pairing.config) ? total : 0));
    }
  }
  if (thread < kExtremes) atomic_raise(totals.extremes[thread], memory.extremes[thread]);
  // The last warp has the least else to do.
  if (const unsigned kind = kThreads - 1 - thread; kind < kArgmaxKinds) {
    results.argmaxes[block][kind] = best_argmax(memory, launch, static_cast<int>(kind));
  }
}

}  // namespace repdiff::cuda
