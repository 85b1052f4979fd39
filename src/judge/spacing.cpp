#include "judge/spacing.h"

#include <algorithm>
#include <cmath>

#include "dataset/calendar.h"
#include "judge/evidence.h"
#include "judge/verdict.h"
#include "model/text.h"

namespace repdiff {
namespace {

constexpr double kShareOfCell = 0.125;
constexpr std::uint64_t kLongestAxis = 1 << 24;

std::vector<double> numbers_of(const Operand& side) {
  return naming_file(side.label, [&] { return all_numbers(side.variable); });
}

// For points in no order, as if they filled a square. A lone time is given a spacing of 60 s.
double mean_spacing(const VariableResult& result, const Variable& variable) {
  const double range = result.extent.values.greatest - result.extent.values.least;
  if (range > 0)
    return range / std::sqrt(static_cast<double>(result.judgement.statistics.compared));
  const std::string units = variable.attribute("units");
  const std::optional<double> unit = seconds_in(units.substr(0, units.find(" since")));
  return unit && units.find(" since") != units.npos ? 60 / *unit : HUGE_VAL;
}

// From one of the sorted values to the nearest other.
double spacing_at(const std::vector<double>& sorted, double value) {
  const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), value);
  return std::min(first == sorted.begin() ? HUGE_VAL : value - first[-1],
                  end == sorted.end() ? HUGE_VAL : *end - value);
}

}  // namespace

void check_spacing(VariableResult& result, const Operand& a, const Operand& b) {
  Judgement& judgement = result.judgement;
  Statistics& numbers = judgement.statistics;
  if (!judgement.passed() || numbers.differing == 0) return;
  const auto check = [&](std::uint64_t position, double shift, double spacing) {
    if (!(shift > kShareOfCell * spacing) || numbers.failing++ > 0) return;
    fail(judgement,
         "it has moved by " + number_text(shift) + ", where its spacing is " +
             number_text(spacing) + "; only a policy rule that names it can loosen that",
         place_at(a, b, position));
  };
  const bool may_be_axis = result.shape.size() == 1 && numbers.count <= kLongestAxis &&
                           a.variable.dtype != DType::f128 && b.variable.dtype != DType::f128;
  const std::vector<double> x = may_be_axis ? numbers_of(a) : std::vector<double>();
  std::vector<double> sorted = x;
  std::erase_if(sorted, [](double value) { return !std::isfinite(value); });
  if (!sorted.empty() && sorted.front() > sorted.back()) std::ranges::reverse(sorted);
  if (sorted.empty() || sorted.front() == sorted.back() || !std::ranges::is_sorted(sorted)) {
    return check(numbers.worst.value().position, std::max(-numbers.min_diff, numbers.max_diff),
                 mean_spacing(result, a.variable));
  }
  const std::vector<double> y = numbers_of(b);
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (std::isfinite(x[i]) && x[i] != y[i])
      check(i, std::abs(x[i] - y[i]), spacing_at(sorted, x[i]));
  }
}

}  // namespace repdiff
