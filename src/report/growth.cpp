#include "report/growth.h"

#include <algorithm>
#include <cmath>

#include "report/histogram.h"
#include "report/phrases.h"

namespace repdiff {

const Slices* growth_of(const VariableResult& variable) {
  return variable.slices && variable.slices->first_differing ? &*variable.slices : nullptr;
}

std::vector<Bin> bins_of(const Slices& slices, std::size_t at_most) {
  const std::size_t length = (slices.all.size() + at_most - 1) / at_most;
  std::vector<Bin> bins;
  for (std::size_t i = 0; i < slices.all.size(); ++i) {
    if (bins.empty() || i - bins.back().first == length) bins.push_back({.first = i});
    const Slice& slice = slices.all[i];
    Bin& bin = bins.back();
    bin.last = i;
    bin.count += slice.count;
    bin.differing += slice.differing;
    bin.mismatched += slice.mismatched;
    bin.failing += slice.failing;
    bin.abs_diff = std::max({bin.abs_diff, -slice.min_diff, slice.max_diff});
    bin.rel_diff = std::max(bin.rel_diff, slice.rel_diff);
    bin.max_ulp = std::max(bin.max_ulp, slice.max_ulp);
  }
  return bins;
}

std::string range_text(const Slices& slices, const Bin& bin) {
  const std::string first = slice_text(slices, bin.first);
  return bin.first == bin.last ? first : first + " to " + slice_text(slices, bin.last);
}

std::vector<double> heights_of(const std::vector<Bin>& bins) {
  constexpr double kLowest = 1.0 / 32;
  // On a shorter scale, the scatter of steady noise would look like growth.
  constexpr double kFewestDecades = 3;
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (const Bin& bin : bins) {
    const double decade = std::log10(bin.rel_diff);
    if (!std::isfinite(decade)) continue;
    least = std::min(least, decade);
    greatest = std::max(greatest, decade);
  }
  const double decades = std::max(greatest - least, kFewestDecades);
  // A steady error gets tall bars if it fails, and low ones if it passes.
  if (std::ranges::any_of(bins, [](const Bin& bin) { return bin.failing > 0; }))
    least = greatest - decades;
  std::vector<double> heights;
  for (const Bin& bin : bins) {
    if (bin.mismatched > 0 || std::isinf(bin.rel_diff)) {
      heights.push_back(1);
    } else if (bin.rel_diff > 0) {
      const double along = (std::log10(bin.rel_diff) - least) / decades;
      heights.push_back(std::lerp(kLowest, 1.0, std::clamp(along, 0.0, 1.0)));
    } else {
      heights.push_back(bin.differing > 0 ? kLowest : 0);
    }
  }
  return heights;
}

std::string growth_sparkline(const std::vector<Bin>& bins) {
  const std::vector<double> heights = heights_of(bins);
  std::string line;
  for (std::size_t i = 0; i < bins.size(); ++i)
    line += bins[i].mismatched > 0 ? "!" : vertical_bar(heights[i]);
  return line;
}

}  // namespace repdiff
