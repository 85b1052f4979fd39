#include "judge/text/last_place.h"

#include <array>
#include <cmath>

#include "dataset/cells.h"
#include "judge/evidence.h"
#include "judge/slices.h"
#include "judge/values.h"
#include "judge/verdict.h"
#include "kernel/wide.h"
#include "model/numeral.h"

namespace repdiff {
namespace {

using text::Numeral;
using text::Precision;

// Python, spreadsheets and %g leave out zeros at the end, so that their 1234.5 may be exact to many
// more places. For a variable that starts like that: how far its longest cells go.
Precision trimmed_format(const Operand& printed) {
  constexpr std::uint64_t kSample = 4096;
  constexpr std::size_t kFewest = 5;
  Precision format;
  std::size_t decimals = 0;
  bool keeps_zeros = false;
  find_cell({printed.label, as_text(printed.variable)}, [&](std::string_view cell,
                                                            std::uint64_t position) {
    const Numeral numeral = text::numeral_of(cell);
    if (const std::optional<Precision> own = text::precision_of(numeral)) {
      format = {std::max(format.digits, own->digits), std::max(format.decimals, own->decimals)};
      ++decimals;
      keeps_zeros = numeral.fraction.size() > 1 && numeral.fraction.ends_with('0');
    }
    return keeps_zeros || position == kSample;
  });
  return keeps_zeros || decimals < kFewest ? Precision{} : format;
}

bool is_within(double unit, double a, double b, DType type = DType::f64) {
  // Reading a decimal rounds it, which must not tip a difference of exactly one unit over.
  return unit > 0 && std::fabs(a - b) <= unit + (std::fabs(a) + 2 * unit) *
                                                    (type == DType::f32 ? 0x1p-23 : 0x1p-51);
}

// B as f64, with A's value wherever it is within one unit of A's last place.
class ExcusingCursor final : public Cursor {
 public:
  ExcusingCursor(const Variable& a, const Variable& b, const Precision& format)
      : printed_(a.open_text()),
        b_(b.open()),
        encoding_(b.encoding),
        format_(format),
        type_(a.dtype) {}

  void load(const Box& tile) override {
    printed_->load(tile);
    b_->load(tile);
  }

  const void* next(std::size_t count) override {
    const auto* cells = static_cast<const std::string_view*>(printed_->next(count));
    const void* elements = b_->next(count);
    block_.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      const Numeral printed = text::numeral_of(cells[i]);
      const double a = text::to_f64(printed).value_or(NAN);
      const double b = sample_of(encoding_, elements, i).number;
      block_[i] = a != b && is_within(text::last_place(printed, format_), a, b, type_) ? a : b;
    }
    return block_.data();
  }

 private:
  std::unique_ptr<Cursor> printed_;
  std::unique_ptr<Cursor> b_;
  Encoding encoding_;
  Precision format_;
  DType type_;
  std::vector<double> block_;
};

Variable excused(const Variable& a, const Variable& b, const Precision& format) {
  Variable view = b;
  view.encoding = {.type = DType::f64};
  view.open = [&] { return std::make_unique<ExcusingCursor>(a, b, format); };
  return view;
}

void excuse_slices(Slices& slices, std::span<const Slice> excused) {
  for (std::size_t i = 0; i < slices.all.size(); ++i) {
    Slice& slice = slices.all[i];
    slice.failing = excused[i].failing - excused[i].mismatched + slice.mismatched;
    slice.excused = excused[i].excused;
    slice.fails = excused[i].fails;
  }
  find_firsts(slices);
}

}  // namespace

void allow_decimal_rounding(VariableResult& result, const Tolerance& tolerance) {
  Statistics numbers = result.judgement.statistics;
  const double limit = tolerance.atol.value_or(0);
  // Where a value is over 2^40 times the limit, its rounding could hide a real excess.
  if (result.judgement.passed() || numbers.failing == 0 ||
      numbers.rel_diff > tolerance.norm_tol.value_or(HUGE_VAL) || !numbers.worst ||
      std::fabs(numbers.worst->a.number) > limit * 0x1p40 ||
      !is_within(limit, numbers.worst->a.number, numbers.worst->b.number))
    return;
  numbers.failing = 0;
  result.judgement = passing(numbers, false);
  if (!result.slices) return;
  for (Slice& slice : result.slices->all) slice.failing = 0;
}

void excuse_last_places(VariableResult& result, const Check& check, const Remeasure& remeasure) {
  const Operand a = check.a();
  const Operand b = check.b();
  const bool is_coordinate = check.rule.automatic == AutoRule::coordinate;
  const Quantity of_a{a.variable.dtype == DType::f32 ? DType::f32 : DType::f64, 0,
                      is_coordinate ? Role::coordinate : Role::data};
  const Rule rule = choose_rule(check.rule.tolerance, of_a, {DType::f64});
  const Precision format = trimmed_format(a);
  const Variable narrow_a =
      a.variable.dtype == DType::f64 ? a.variable : excused(a.variable, a.variable, format);
  const Variable excused_b = excused(a.variable, b.variable, format);
  const Measured measured = remeasure({a.label, narrow_a}, {b.label, excused_b}, rule, check.axis);
  const Judgement again = judge(rule, measured.summary);
  if (result.slices) excuse_slices(*result.slices, measured.slices);

  Judgement& judgement = result.judgement;
  Statistics& numbers = judgement.statistics;
  numbers.failing = again.statistics.failing - again.statistics.mismatched + numbers.mismatched;
  numbers.excused = again.statistics.excused;
  if (numbers.mismatched > 0) return;
  if (again.passed()) {
    judgement = passing(numbers, false);
    return;
  }
  const auto real = [&](const std::optional<Place>& place) {
    return place ? std::optional(place_at(a, b, place->position)) : std::nullopt;
  };
  const bool fails_on_nan = again.statistics.mismatched > 0 ||
                            (rule.tolerance.fail_on_nan && measured.summary.non_finite > 0);
  judgement.reason = again.reason;
  if (again.statistics.failing > 0 && rule.automatic == AutoRule::floats && !fails_on_nan)
    judgement.reason += ", and by more than the last printed digit excuses";
  judgement.evidence = real(again.evidence);
  numbers.worst = real(again.statistics.worst);
}

}  // namespace repdiff
