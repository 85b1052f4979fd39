#include "judge/estimates.h"

#include <algorithm>
#include <cmath>

#include "model/fill_value.h"

namespace repdiff {
namespace {

// Without overflow, and without a library function whose last bit may vary.
double norm_of(const std::vector<double>& terms) {
  double greatest = 0;
  for (const double term : terms) greatest = std::max(greatest, std::fabs(term));
  double squares = 0;
  for (const double term : terms)
    squares += greatest > 0 ? (term / greatest) * (term / greatest) : 0;
  return greatest * std::sqrt(squares);
}

std::vector<double> combined(const SketchPart& a, double factor, const SketchPart& b) {
  std::vector<double> sums(std::min(a.sums.size(), b.sums.size()));
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = a.sums[i] + factor * b.sums[i];
  return sums;
}

double norm_of_difference(const SketchPart& a, const SketchPart& b) {
  // The two norms differ by no more.
  return std::max(norm_of(combined(a, -1, b)) / std::sqrt(kWeightPower),
                  std::fabs(a.norm - b.norm) - 0x1p-51 * a.norm);
}

Statistics estimate_from(double norm_diff, double norm_a, double norm_b, const SketchPart& a,
                         DType type) {
  Statistics numbers;
  numbers.count = numbers.compared = a.count;
  // By the parallelogram law.
  const double both = norm_of({norm_a, norm_a, norm_b, norm_b});
  const double share = both > 0 ? std::min(norm_diff / both, 0.999) : 0;
  numbers.norm_sum = both * std::sqrt(1 - share * share);
  if (norm_diff == 0) return numbers;
  numbers.differing = a.count;
  numbers.norm_diff = norm_diff;
  numbers.rel_diff = norm_diff / numbers.norm_sum;
  numbers.rms_diff = norm_diff / std::sqrt(std::max(static_cast<double>(a.count), 1.0));
  numbers.max_diff = kGreatestOfMany * numbers.rms_diff;
  numbers.min_diff = -numbers.max_diff;
  numbers.max_rel = std::min(2 * numbers.rel_diff, 2.0);
  const double size = typical_size(numbers);
  numbers.worst = Place{0, {type, false, size}, {type, false, size - numbers.max_diff}};
  return numbers;
}

}  // namespace

Statistics estimate(const SketchPart& a, const SketchPart& b, DType type) {
  return estimate_from(norm_of_difference(a, b), a.norm, b.norm, a, type);
}

Statistics estimate(const Sketch& a, const Sketch& b, DType type) {
  const SketchPart& x = a.ordinary;
  const SketchPart& y = b.ordinary;
  // Sums that differ by less than their last bits may hide that much.
  const double norm_diff =
      a.hash == b.hash ? 0 : std::max(norm_of_difference(x, y), 0x1p-55 * x.norm);
  const bool has_fill = a.norm_without_fill && b.norm_without_fill;
  Statistics numbers = estimate_from(norm_diff, has_fill ? *a.norm_without_fill : x.norm,
                                     has_fill ? *b.norm_without_fill : y.norm, x, type);
  if (a.huge_hash != b.huge_hash) {
    const Statistics huge = estimate(a.huge, b.huge, type);
    numbers.rel_diff = std::max(numbers.rel_diff, huge.rel_diff);
  }
  if (a.mean && b.mean) numbers.mean_diff = *a.mean - *b.mean;
  numbers.differing = a.hash == b.hash ? 0 : std::max<std::uint64_t>(x.count + a.huge.count, 1);
  return numbers;
}

Profiles estimate_profiles(const Sketch& a, const Sketch& b, const Shape& shape) {
  const std::vector<SketchAxis> axes = sketch_axes(shape);
  Profiles profiles;
  for (std::size_t k = 0; k < a.levels.size(); ++k) {
    Profile& profile =
        profiles.emplace_back(Profile{axes[k].axis, 0, shape[axes[k].axis], axes[k].width});
    for (std::size_t i = 0; i < a.levels[k].size(); ++i) {
      const SketchPart& own = a.levels[k][i];
      const double root = std::sqrt(std::max(static_cast<double>(own.count), 1.0));
      profile.bins.push_back({own.norm / root, norm_of_difference(own, b.levels[k][i]) / root});
    }
  }
  return profiles;
}

Outlier estimate_outlier(const SketchPart& a, const SketchPart& b) {
  // Six standard deviations, in medians of the magnitude.
  constexpr double kRare = 9;
  std::vector<double> sizes = combined(a, -1, b);
  for (double& size : sizes) size = std::fabs(size);
  std::ranges::sort(sizes);
  const double noise = kRare * sizes[sizes.size() / 2];
  // No weight is as much as 2.
  return {sizes.back() > noise ? sizes.back() / 2 : 0, 1.5 * noise};
}

double estimate_scaling(const SketchPart& a, const SketchPart& b) {
  const double factor = a.norm > 0 ? (b.norm - a.norm) / a.norm : 0;
  const bool explains_it = norm_of(combined(b, -1 - factor, a)) < norm_of(combined(b, -1, a)) / 4;
  return explains_it ? factor : 0;
}

}  // namespace repdiff
