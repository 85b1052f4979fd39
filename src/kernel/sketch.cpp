#include "kernel/sketch.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "kernel/element.h"
#include "kernel/simd/simd.h"
#include "model/fill_value.h"

namespace repdiff {
namespace {

constexpr double kLeastPlateau = 999;

double value_in_order(std::int64_t key) { return std::bit_cast<double>(in_value_order(key)); }

// The place whose digit holds this magnitude times any weight.
int top_place(double magnitude) {
  constexpr int kLowest = PartSums<kLevelSums>::kLowestTop;
  if (magnitude == 0) return kLowest;
  return kLowest + std::max(exponent_of(magnitude) + 1 - kPlaceBits * kLowest, 0) / kPlaceBits;
}

PartSums<kSketchSums> part_of(const DigitSums& digits, int top) {
  PartSums<kSketchSums> part;
  part.top = top;
  for (std::size_t k = 0; k < kPlaces; ++k) std::ranges::copy(digits[k], part.digits[k].begin());
  return part;
}

void subtract_squares(ExactSum& squares, const Plateau& plateau) {
  const Term square = square_of({plateau.value, 0});
  for (int bit = 0; bit < 64; ++bit) {
    if ((plateau.count >> bit & 1) != 0) squares.add({-square.mantissa, square.exponent + bit});
  }
}

}  // namespace

template <std::size_t kSums>
template <std::size_t kOthers>
void PartSums<kSums>::merge(const PartSums<kOthers>& other) {
  count += other.count;
  least = std::min(least, other.least);
  greatest = std::max(greatest, other.greatest);
  squares.merge(other.squares);
  for (; top < other.top; ++top) {
    std::shift_right(digits.begin(), digits.end(), 1);
    digits.front() = {};
  }
  for (auto k = static_cast<std::size_t>(top - other.top), theirs = std::size_t{0}; k < kPlaces;
       ++k, ++theirs) {
    for (std::size_t i = 0; i < kOthers; ++i) digits[k][i % kSums] += other.digits[theirs][i];
  }
}

template <std::size_t kSums>
SketchPart PartSums<kSums>::rounded() const {
  SketchPart part{count, {}, squares.root().to_double(), std::vector<double>(kSums)};
  if (least <= greatest)
    part.values = {value_in_order(least) + 0.0, value_in_order(greatest) + 0.0};
  for (std::size_t i = 0; i < kSums; ++i) {
    ExactSum sum;
    for (std::size_t k = 0; k < kPlaces; ++k) {
      __int128_t rest = digits[k][i];
      const int exponent = kPlaceBits * (top - static_cast<int>(k));
      sum.add({static_cast<std::int64_t>(rest & 0xffff'ffff'ffff), exponent});
      rest >>= 48;
      sum.add({static_cast<std::int64_t>(rest & 0xffff'ffff'ffff), exponent + 48});
      sum.add({static_cast<std::int64_t>(rest >> 48), exponent + 96});
    }
    part.sums[i] = sum.quotient(1) + 0.0;
  }
  return part;
}

template struct PartSums<kLevelSums>;
template void PartSums<kLevelSums>::merge(const PartSums<kLevelSums>&);
template void PartSums<kLevelSums>::merge(const PartSums<kSketchSums>&);

void Plateau::merge(const Plateau& other) {
  if (other.count == 0) return;
  if (count == 0 || other.value < value) *this = {other.value, 0};
  if (other.value == value) count += other.count;
}

void SketchSums::merge(const SketchSums& other) {
  for (std::size_t i = 0; i < hash.size(); ++i) hash[i] += other.hash[i];
  mask_hash += other.mask_hash;
  huge_hash += other.huge_hash;
  has_non_finite |= other.has_non_finite;
  has_fraction |= other.has_fraction;
  ordinary.merge(other.ordinary);
  if (other.huge.count > 0) huge.merge(other.huge);
  total.merge(other.total);
  lowest.merge(other.lowest);
  highest.merge(other.highest);
}

Sketch SketchSums::rounded(bool with_mean) const {
  Sketch sketch{hash, mask_hash, has_non_finite, !has_fraction, ordinary.rounded()};
  if (huge.count > 0) sketch.huge = huge.rounded();
  sketch.huge_hash = huge_hash;
  if (with_mean && ordinary.count > 0) sketch.mean = total.quotient(ordinary.count) + 0.0;
  const auto [least, greatest] = sketch.ordinary.values;
  ExactSum rest = ordinary.squares;
  for (const auto& [plateau, extreme] : {std::pair(lowest, least), {highest, -greatest}}) {
    const bool is_fill =
        is_fill_value(extreme) || (plateau.count > 1 && extreme == std::rint(extreme));
    if (plateau.count == 0 || plateau.value != extreme || least == greatest || !is_fill) continue;
    subtract_squares(rest, plateau);
    sketch.norm_without_fill = rest.root().to_double();
  }
  return sketch;
}

void Sketcher::add(std::span<double> values, std::uint64_t first_position) {
  const BlockScan scan =
      simd::scan_block(values.data(), huge_.data(), values.size(), first_position);
  for (std::size_t i = 0; i < scan.hash.size(); ++i) sums_.hash[i] += scan.hash[i];
  sums_.mask_hash += scan.mask_hash;
  sums_.huge_hash += scan.huge_hash;
  sums_.has_non_finite |= scan.non_finite > scan.masked;
  sums_.ordinary.count += values.size() - scan.non_finite - scan.huge;
  if (scan.huge > 0) add_huge(std::span(huge_).first(values.size()), first_position, scan.huge);
  if (scan.least <= scan.greatest) add_ordinary(values, first_position, scan);
}

void Sketcher::add_ordinary(std::span<const double> values, std::uint64_t first_position,
                            const BlockScan& scan) {
  PartSums<kSketchSums>& part = sums_.ordinary;
  const double least = value_in_order(scan.least);
  const double greatest = value_in_order(scan.greatest);
  const auto count_of = [&](double value) {
    return static_cast<std::uint64_t>(std::ranges::count(values, value));
  };
  if (scan.least <= part.least && std::fabs(least) >= kLeastPlateau)
    sums_.lowest.merge({least, count_of(least)});
  if (scan.greatest >= part.greatest && std::fabs(greatest) >= kLeastPlateau)
    sums_.highest.merge({-greatest, count_of(greatest)});
  part.least = std::min(part.least, scan.least);
  part.greatest = std::max(part.greatest, scan.greatest);
  sums_.has_fraction =
      sums_.has_fraction || !is_float(type_) ||
      !std::ranges::all_of(values, [&](double value) { return is_small_whole(type_, value); });

  simd::add_values(part.squares, DType::f64, values.data(), values.size(), true);
  if (with_mean_) simd::add_values(sums_.total, DType::f64, values.data(), values.size(), false);
  const int top = top_place(std::max(std::fabs(least), std::fabs(greatest)));
  const std::uint64_t rows = values.size() / kSketchRow + 2;
  if (top > part.top || rows_ + rows > kMostRowsSummed) {
    flush();
    part.merge(part_of({}, top));
  }
  simd::add_to_sketch(digits_, part.top, values.data(), values.size(), first_position);
  rows_ += rows;
}

void Sketcher::add_huge(std::span<const double> values, std::uint64_t first_position,
                        std::uint64_t count) {
  double magnitude = 0;
  double least = HUGE_VAL;
  for (const double value : values) {
    magnitude = std::max(magnitude, std::fabs(value));
    least = std::min(least, value != 0 ? std::fabs(value) : HUGE_VAL);
  }
  DigitSums digits{};
  simd::add_to_sketch(digits, top_place(magnitude), values.data(), values.size(), first_position);
  PartSums<kSketchSums> part = part_of(digits, top_place(magnitude));
  part.count = count;
  part.least = std::bit_cast<std::int64_t>(least);
  part.greatest = std::bit_cast<std::int64_t>(magnitude);
  simd::add_values(part.squares, DType::f64, values.data(), values.size(), true);
  sums_.huge.merge(part);
}

void Sketcher::add_bits(std::uint64_t bits, std::uint64_t position) {
  add_to_hash(sums_.hash[1], sums_.hash[0], bits ^ (position * kPositionStep));
}

void Sketcher::flush() {
  if (rows_ == 0) return;
  sums_.ordinary.merge(part_of(std::exchange(digits_, {}), sums_.ordinary.top));
  rows_ = 0;
}

SketchSums Sketcher::take() {
  flush();
  SketchSums next;
  // Once one is found, looking for more is a waste.
  next.has_fraction = sums_.has_fraction;
  return std::exchange(sums_, next);
}

}  // namespace repdiff
