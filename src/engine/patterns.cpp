// Differences are weighed by their squares, as rel-diff weighs them.
#include "engine/patterns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/text.h"

namespace repdiff {
namespace {

// The share of the squares that a pattern may leave unexplained: 1% of the norm.
constexpr double kUnexplained = 1e-4;
// Fewer values than this fit a pattern by chance.
constexpr std::size_t kFewestToFit = 8;

constexpr double square(double x) { return x * x; }

class PatternFinder {
 public:
  PatternFinder(const Patch& patch, const VariableResult& variable)
      : patch_(patch),
        variable_(variable),
        numbers_(variable.judgement.statistics),
        strides_(dense_strides(patch.box.count)),
        squares_(patch.a.size()) {
    for (std::size_t i = 0; i < squares_.size(); ++i) {
      squares_[i] = square(patch.a[i] - patch.b[i]);
      total_ += squares_[i];
      of_a_ += square(patch.a[i]);
      sum_of_a_ += patch.a[i];
      valid_ += patch.is_valid[i] != 0 ? 1 : 0;
    }
  }

  Diagnosis find() const {
    if (!std::isnormal(total_) || !std::isfinite(of_a_) || valid_ < 2) return {};
    Diagnosis found;
    for (const auto look : {&PatternFinder::zeroed, &PatternFinder::rounded, &PatternFinder::scaled,
                            &PatternFinder::biased, &PatternFinder::shifted, &PatternFinder::growth,
                            &PatternFinder::few_values, &PatternFinder::region,
                            &PatternFinder::border, &PatternFinder::jump}) {
      found = (this->*look)();
      if (found.symptom != Symptom::none) break;
    }
    found.is_gross |= rivals_variation();
    return found;
  }

 private:
  // Calls take(index along the axis, first position, length) for each run of values at one index.
  template <class Take>
  void for_each_run(std::size_t axis, Take take) const {
    for (std::size_t at = 0; at < squares_.size();) {
      for (std::size_t index = 0; index < patch_.box.count[axis]; ++index, at += strides_[axis])
        take(index, at, strides_[axis]);
    }
  }

  template <class Term>
  std::vector<double> sums_along(std::size_t axis, Term term) const {
    std::vector<double> sums(patch_.box.count[axis]);
    for_each_run(axis, [&](std::size_t index, std::size_t at, std::size_t length) {
      for (std::size_t i = at; i < at + length; ++i) sums[index] += term(i);
    });
    return sums;
  }

  std::vector<double> squares_along(std::size_t axis) const {
    return sums_along(axis, [&](std::size_t i) { return squares_[i]; });
  }

  bool is_whole() const { return patch_.box.count == variable_.shape; }
  bool holds_all() const { return total_ >= (1 - kUnexplained) * square(numbers_.norm_diff); }

  // What a part shows is not said of the whole, unless the whole's numbers bear it out.
  static std::string qualified(bool is_of_whole, const std::string& text) {
    return is_of_whole ? text : "around the worst value, " + text;
  }

  bool is_named(std::size_t axis) const {
    return axis < variable_.dimensions.size() && !variable_.dimensions[axis].empty();
  }

  std::string axis_name(std::size_t axis) const {
    return is_named(axis) ? variable_.dimensions[axis] : fmt::format("axis {}", axis);
  }

  // "level 3", or "index 3 to 5 of axis 1".
  std::string index_name(std::size_t axis, std::uint64_t index, std::uint64_t length = 1) const {
    index += patch_.box.start[axis] + (variable_.start.empty() ? 0 : variable_.start[axis]);
    const std::string range =
        length > 1 ? fmt::format("{} to {}", index, index + length - 1) : std::to_string(index);
    return is_named(axis) ? axis_name(axis) + " " + range
                          : fmt::format("index {} of {}", range, axis_name(axis));
  }

  // One value repeated is no evidence of a factor or a bias.
  bool is_constant() const {
    const double first = patch_.a[std::ranges::find(patch_.is_valid, 1) - patch_.is_valid.begin()];
    for (std::size_t i = 0; i < squares_.size(); ++i) {
      if (patch_.is_valid[i] != 0 && patch_.a[i] != first) return false;
    }
    return true;
  }

  // A limit that allows this would let the pattern on a large offset vanish.
  bool rivals_variation() const {
    const double variation = of_a_ - square(sum_of_a_) / static_cast<double>(valid_);
    return valid_ >= kFewestToFit && variation > 1e-10 * of_a_ && 4 * total_ > variation;
  }

  Diagnosis zeroed() const {
    if (std::abs(numbers_.rel_diff - 1) > 1e-9) return {};
    for (const auto* side : {&patch_.a, &patch_.b}) {
      if (std::ranges::all_of(*side, [](double value) { return value == 0; }))
        return {Symptom::zeroed,
                qualified(is_whole(), side == &patch_.a ? "A is all zero" : "B is all zero"), true};
    }
    return {};
  }

  Diagnosis rounded() const {
    const Place& worst = *numbers_.worst;
    if (valid_ < kFewestToFit || worst.a.dtype != DType::f64 || worst.b.dtype != DType::f64 ||
        numbers_.max_rel > 0x1p-24)
      return {};
    const auto is_rounded = [](double x, double y) { return static_cast<float>(x) == y; };
    if (!std::ranges::equal(patch_.a, patch_.b, is_rounded)) return {};
    return {Symptom::single_precision, qualified(is_whole(), "B is A rounded to single precision")};
  }

  Diagnosis scaled() const {
    if (valid_ < kFewestToFit || of_a_ == 0 || is_constant()) return {};
    double along = 0;
    for (std::size_t i = 0; i < squares_.size(); ++i)
      along += patch_.a[i] * (patch_.b[i] - patch_.a[i]);
    const double excess = along / of_a_;
    double left = 0;
    // Value by value too, since a few large values fit any factor.
    std::size_t fitting = 0;
    std::size_t non_zero = 0;
    for (std::size_t i = 0; i < squares_.size(); ++i) {
      const double miss = square(patch_.b[i] - patch_.a[i] - excess * patch_.a[i]);
      left += miss;
      if (patch_.a[i] == 0) continue;
      ++non_zero;
      if (100 * miss <= squares_[i]) ++fitting;
    }
    // A factor of nearly 0 fits any B that is far smaller than A.
    const double of_b = square(1 + excess) * of_a_;
    if (left > kUnexplained * std::min(total_, of_b) || 10 * fitting < 9 * non_zero ||
        fitting < kFewestToFit || left >= spread_of_differences())
      return {};
    const double expected = std::abs(excess / (2 + excess));
    const bool is_of_whole = is_whole() || std::abs(numbers_.rel_diff / expected - 1) < 0.01;
    const std::string factor =
        std::abs(excess) < 1e-3
            ? fmt::format("(1 {} {})", excess < 0 ? '-' : '+', number_text(std::abs(excess), 2))
            : number_text(1 + excess, 5);
    return {Symptom::scaled, qualified(is_of_whole, "B is A times " + factor)};
  }

  // What a bias leaves unexplained.
  double spread_of_differences() const {
    double sum = 0;
    for (std::size_t i = 0; i < squares_.size(); ++i) sum += patch_.a[i] - patch_.b[i];
    const double mean = sum / static_cast<double>(valid_);
    double spread = 0;
    for (std::size_t i = 0; i < squares_.size(); ++i)
      spread += patch_.is_valid[i] != 0 ? square(patch_.a[i] - patch_.b[i] - mean) : 0;
    return spread;
  }

  Diagnosis biased() const {
    if (valid_ < kFewestToFit || is_constant() ||
        square(numbers_.mean_diff / numbers_.rms_diff) < 1 - kUnexplained)
      return {};
    return {Symptom::biased, fmt::format("B is A {} {}", numbers_.mean_diff < 0 ? "plus" : "minus",
                                         number_text(std::abs(numbers_.mean_diff)))};
  }

  // Whether `later` at each index is `earlier` at the one before.
  bool follows(std::size_t axis, const std::vector<double>& earlier,
               const std::vector<double>& later) const {
    double left = 0;
    double explained = 0;
    std::size_t moved = 0;
    for_each_run(axis, [&](std::size_t index, std::size_t at, std::size_t length) {
      if (index == 0 || left > kUnexplained * total_) return;
      for (std::size_t i = at; i < at + length; ++i) {
        if (patch_.is_valid[i] == 0 || patch_.is_valid[i - length] == 0) continue;
        left += square(later[i] - earlier[i - length]);
        explained += squares_[i];
        if (squares_[i] > 0) ++moved;
      }
    });
    return moved >= kFewestToFit && 4 * explained >= total_ && left <= kUnexplained * explained;
  }

  Diagnosis shifted() const {
    for (std::size_t axis = 0; axis < strides_.size(); ++axis) {
      const bool lags = follows(axis, patch_.a, patch_.b);
      if (!lags && !follows(axis, patch_.b, patch_.a)) continue;
      return {Symptom::shifted,
              qualified(is_whole(), fmt::format("B is A shifted by one along {}: B[i] = A[i {} 1]",
                                                axis_name(axis), lags ? '-' : '+')),
              true};
    }
    return {};
  }

  // The relative difference at each step; none unless the first axis is named as time.
  std::vector<double> steps() const {
    if (!is_whole() || variable_.dimensions.empty() || !is_float(numbers_.worst->a.dtype) ||
        variable_.step > 0)
      return {};
    const std::string name = lower_case(variable_.dimensions.front());
    if (!name.starts_with("time") && !name.ends_with("_time") && name != "step" && name != "t")
      return {};
    std::vector<double> errors = squares_along(0);
    const std::vector<double> sizes = sums_along(
        0, [&](std::size_t i) { return std::max(square(patch_.a[i]), square(patch_.b[i])); });
    for (std::size_t i = 0; i < errors.size(); ++i)
      errors[i] = errors[i] > 0 ? std::sqrt(errors[i] / sizes[i]) : 0;
    return errors;
  }

  // A relative difference that leaves three quarters of the digits.
  double rounding_level() const { return std::pow(epsilon_of(*numbers_.worst), 0.75); }

  Diagnosis growth() const {
    constexpr double kSteepest = 100;
    const std::vector<double> errors = steps();
    const auto first = std::ranges::find_if(errors, [](double error) { return error > 0; });
    if (errors.end() - first < 4 || *first > rounding_level() || errors.back() < kSteepest * *first)
      return {};
    double greatest = *first;
    for (auto error = first; error != errors.end(); ++error) {
      if (*error > kSteepest * greatest) return {};
      greatest = std::max(greatest, *error);
    }
    return {
        .symptom = Symptom::growth,
        .text = fmt::format("the difference grows from the last bits: {} relative at {}, {} at {}",
                            number_text(*first, 1), index_name(0, first - errors.begin()),
                            number_text(errors.back(), 1), index_name(0, errors.size() - 1)),
        .is_in_doubt = true};
  }

  Diagnosis jump() const {
    const std::vector<double> errors = steps();
    const double level = rounding_level();
    const auto first = std::ranges::find_if(errors, [&](double error) { return error > level; });
    // Any two runs share their initial state.
    if (first == errors.end() || first - errors.begin() < 2 || *first < 1000 * level) return {};
    return {Symptom::jump, fmt::format("the difference arrives all at once, at {}",
                                       index_name(0, first - errors.begin()))};
  }

  Diagnosis few_values() const {
    constexpr std::uint64_t kFew = 4;
    if (numbers_.failing > kFew || 25 * numbers_.failing > numbers_.compared) return {};
    std::vector<double> greatest(numbers_.failing);
    std::ranges::partial_sort_copy(squares_, greatest, std::greater());
    if (std::reduce(greatest.begin(), greatest.end()) <
        (1 - kUnexplained) * square(numbers_.norm_diff))
      return {};
    return {Symptom::few_values,
            fmt::format("nearly all of the difference lies in {} of {}",
                        count_text(numbers_.failing), count_text(numbers_.compared, "value"))};
  }

  Diagnosis region() const {
    // An index means nothing to the reader of a log.
    if (!variable_.location.empty()) return {};
    std::vector<std::string> parts;
    Shape extent = variable_.shape;
    for (std::size_t axis = 0; axis < extent.size(); ++axis) {
      const std::vector<double> sums = squares_along(axis);
      std::size_t first = 0;
      std::size_t last = sums.size() - 1;
      for (double outside = 0; first < last;) {
        const bool drops_first = sums[first] <= sums[last];
        outside += sums[drops_first ? first : last];
        if (outside > kUnexplained * total_) break;
        drops_first ? ++first : --last;
      }
      const std::size_t length = last - first + 1;
      if (length == sums.size() || (length > 1 && 4 * length > sums.size())) continue;
      extent[axis] = length;
      parts.push_back(index_name(axis, first, length));
    }
    // Smaller values may fail elsewhere, and weigh nothing.
    if (parts.empty() || valid_ < kFewestToFit || numbers_.failing > element_count(extent))
      return {};
    return {Symptom::region,
            qualified(holds_all(), fmt::format("nearly all of the difference lies at {}",
                                               fmt::join(parts, ", ")))};
  }

  // Of the last two axes.
  Diagnosis border() const {
    constexpr std::uint64_t kWidest = 3;
    const Shape& shape = variable_.shape;
    if (!is_whole() || shape.size() < 2) return {};
    const std::uint64_t rows = shape[shape.size() - 2];
    const std::uint64_t columns = shape.back();
    for (std::uint64_t width = 1; width <= kWidest && 8 * width <= std::min(rows, columns);
         ++width) {
      double inside = 0;
      std::uint64_t outside = squares_.size();
      for (std::size_t row = 0; row < squares_.size() / columns; ++row) {
        if (row % rows < width || row % rows >= rows - width) continue;
        const double* values = &squares_[row * columns];
        inside = std::accumulate(values + width, values + columns - width, inside);
        outside -= columns - 2 * width;
      }
      if (inside <= kUnexplained * total_ && numbers_.failing <= outside)
        return {Symptom::region,
                fmt::format("nearly all of the difference lies within {} of the edges",
                            count_text(width, "cell"))};
    }
    return {};
  }

  const Patch& patch_;
  const VariableResult& variable_;
  const Statistics& numbers_;
  Shape strides_;
  std::vector<double> squares_;
  double total_ = 0;
  double of_a_ = 0;
  double sum_of_a_ = 0;
  std::size_t valid_ = 0;
};

}  // namespace

double epsilon_of(const Place& place) {
  return std::ldexp(1, -std::min(mantissa_bits(place.a.dtype), mantissa_bits(place.b.dtype)));
}

Diagnosis find_pattern(const Patch& patch, const VariableResult& variable) {
  return PatternFinder(patch, variable).find();
}

}  // namespace repdiff
