#include "judge/text/printed_steps.h"

#include <algorithm>
#include <cmath>

#include "dataset/cells.h"
#include "judge/grid.h"

namespace repdiff {

using text::Numeral;
using text::Precision;

PrintedSteps::PrintedSteps(const Operand& printed) {
  constexpr std::size_t kSample = 4096;
  constexpr std::size_t kFewest = 5;
  Precision longest;
  long digits_with_one_decimal = 0;
  std::size_t count = 0;
  bool keeps_zeros = false;
  bool keeps_point = false;
  bool is_fixed = true;
  const auto add = [&](std::string_view cell, std::uint64_t /*position*/) {
    const Numeral numeral = text::numeral_of(cell);
    const std::optional<Precision> own = text::precision_of(numeral);
    if (!own) return false;
    if (count == 0) fixed_decimals_ = own->decimals;
    is_fixed = is_fixed && own->decimals == fixed_decimals_;
    if (is_fixed && fixed_step_ == 0) fixed_step_ = text::last_place(numeral);
    longest = {std::max(longest.digits, own->digits), std::max(longest.decimals, own->decimals)};
    if (own->decimals == 1)
      digits_with_one_decimal = std::max(digits_with_one_decimal, own->digits);
    keeps_zeros = keeps_zeros || (numeral.fraction.size() > 1 && numeral.fraction.ends_with('0'));
    keeps_point = keeps_point || numeral.fraction == "0";
    if (!has_fraction_) {
      const double value = text::to_f64(numeral).value_or(0);
      has_fraction_ = value != std::rint(value);
    }
    return ++count == kSample;
  };
  find_cell({printed.label, as_text(printed.variable)}, add);
  if (!is_fixed) fixed_step_ = 0;
  if (keeps_zeros || count < kFewest) return;
  trimmed_ = longest;
  drops_point_ = !keeps_point;
  nears_whole_ = digits_with_one_decimal == longest.digits;
}

double PrintedSteps::of(const Numeral& cell) const {
  const double step = cell.form == Numeral::integer ? of_integer(cell) : of_decimal(cell);
  // Whole numbers printed in full, as 2.0240301E+07 is, may be dates or counts.
  return step == 1 && !has_fraction_ ? 0 : step;
}

double PrintedSteps::of_decimal(const Numeral& cell) const {
  const double own = text::last_place(cell, trimmed_);
  if (own > 0 || fixed_step_ == 0) return own;
  const std::optional<Precision> precision = text::precision_of(cell);
  if (!precision || precision->decimals != fixed_decimals_) return 0;
  const double steps = std::rint(std::fabs(text::to_f64(cell).value_or(0)) / fixed_step_);
  return steps >= kFewestSteps ? fixed_step_ : 0;
}

double PrintedSteps::of_integer(const Numeral& cell) const {
  const long digits = std::ssize(cell.whole);
  if (!drops_point_ || cell.whole.starts_with('0') || digits > trimmed_.digits) return 0;
  Numeral decimal = cell;
  decimal.form = Numeral::decimal;
  decimal.fraction = "0";
  if (digits < trimmed_.digits) return text::last_place(decimal, trimmed_);
  if (!nears_whole_) return 0;
  // With its last digit after the point, it has the same digits and a tenth of the step.
  decimal.whole = cell.whole.substr(0, cell.whole.size() - 1);
  return text::last_place(decimal) > 0 ? 1 : 0;
}

}  // namespace repdiff
