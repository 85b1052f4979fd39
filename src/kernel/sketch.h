// The sums behind a sketch. Like summaries, they merge to the same bits in any order.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "kernel/exact_sum.h"
#include "kernel/sketch_block.h"

namespace repdiff {

// Of some finite values.
template <std::size_t kSums>
struct PartSums {
  // The place below which the least doubles have no digits.
  static constexpr int kLowestTop = -19;

  std::uint64_t count = 0;
  std::int64_t least = BlockScan().least;
  std::int64_t greatest = BlockScan().greatest;
  ExactSum squares;
  int top = kLowestTop;
  std::array<std::array<__int128_t, kSums>, kPlaces> digits{};

  // Folds the other's sums, if it has more.
  template <std::size_t kOthers>
  void merge(const PartSums<kOthers>& other);
  SketchPart rounded() const;
};

// How many values are equal to the least, if that could be a fill value.
struct Plateau {
  double value = 0;
  std::uint64_t count = 0;

  void merge(const Plateau& other);
};

// All but the levels. It is trivially copyable.
struct SketchSums {
  std::array<std::uint64_t, 2> hash{};
  std::uint64_t mask_hash = 0;
  std::uint64_t huge_hash = 0;
  bool has_non_finite = false;
  bool has_fraction = false;
  PartSums<kSketchSums> ordinary;
  PartSums<kLevelSums> huge;
  ExactSum total;
  Plateau lowest;
  // Of the negated values.
  Plateau highest;

  void merge(const SketchSums& other);
  Sketch rounded(bool with_mean) const;
};

// Takes runs of values on one thread.
class Sketcher {
 public:
  Sketcher(DType type, bool with_mean) : type_(type), with_mean_(with_mean) {}

  // At most kSketchBlock values, which it changes. A mask is the NaN with kMaskBits.
  void add(std::span<double> values, std::uint64_t first_position);
  // For what a double cannot hold of an element.
  void add_bits(std::uint64_t bits, std::uint64_t position);
  // The sums of all since the last call.
  SketchSums take();

 private:
  void add_ordinary(std::span<const double> values, std::uint64_t first_position,
                    const BlockScan& scan);
  void add_huge(std::span<const double> values, std::uint64_t first_position, std::uint64_t count);
  void flush();

  DType type_;
  bool with_mean_;
  SketchSums sums_;
  // Not yet in sums_.ordinary, whose top they share.
  DigitSums digits_{};
  std::uint64_t rows_ = 0;
  std::array<double, kSketchBlock> huge_{};
};

}  // namespace repdiff
