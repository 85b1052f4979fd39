// What the loops of a sketch exchange with their caller. The format of fingerprints depends on all
// of it.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "model/fill_value.h"
#include "model/hash.h"
#include "model/sketch.h"

namespace repdiff {

// Positions are taken in rows of this many, each rotated by a hash of its number.
constexpr std::size_t kSketchRow = kSketchSums;
// The loops take at most this many values at a time, so that their arrays stay in the first cache.
constexpr std::size_t kSketchBlock = 16 * kSketchRow;

// Weighted values are cut into digits at fixed powers of two, and the digits are added as integers.
// Only the three places from that of the greatest value down are kept, and no order can change
// their sums.
constexpr int kPlaceBits = 50;
constexpr std::size_t kPlaces = 3;
using DigitSums = std::array<std::array<std::int64_t, kSketchRow>, kPlaces>;
// So many rows cannot overflow those.
constexpr std::uint64_t kMostRowsSummed = 1 << 12;

// The NaN that stands for a mask.
constexpr std::uint64_t kMaskBits = 0x7ff8'6d61'736b'6564;

constexpr std::uint64_t kPositionStep = 0x9e37'79b9'7f4a'7c15;

// Each element adds to it, in any order.
constexpr void add_to_hash(std::uint64_t& first, std::uint64_t& second, std::uint64_t keyed_bits) {
  const std::uint64_t own = scrambled(keyed_bits);
  first += own;
  second += (own & 0xffff'ffff) * (own >> 32);
}

// Orders the bits of doubles as their values, with NaNs at both ends. It is its own inverse.
constexpr std::int64_t in_value_order(std::int64_t bits) {
  return bits < 0 ? bits ^ std::numeric_limits<std::int64_t>::max() : bits;
}

struct BlockScan {
  std::array<std::uint64_t, 2> hash{};
  std::uint64_t mask_hash = 0;
  std::uint64_t masked = 0;
  std::uint64_t non_finite = 0;
  std::uint64_t huge = 0;
  // Of the other values, by in_value_order().
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  std::int64_t greatest = std::numeric_limits<std::int64_t>::min();
  std::uint64_t huge_hash = 0;
};

// A row's weights are a stretch of these. With nine bits, they round no f32 value.
constexpr std::size_t kWeightOffsets = 1024;
inline constexpr auto kSketchWeights = [] {
  std::array<double, kWeightOffsets + kSketchRow> weights{};
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const std::uint64_t bits = scrambled((i + 1) * kPositionStep);
    weights.at(i) = (1 + static_cast<double>(bits % 256) / 256) * (bits >> 63 != 0 ? -1 : 1);
  }
  return weights;
}();

}  // namespace repdiff
