#include "judge/text/last_place.h"

#include <array>
#include <cmath>
#include <span>

#include "dataset/cells.h"
#include "judge/evidence.h"
#include "judge/grid.h"
#include "judge/second_look.h"
#include "judge/slices.h"
#include "judge/statistics.h"
#include "judge/text/printed_steps.h"
#include "judge/values.h"
#include "judge/verdict.h"
#include "kernel/wide.h"
#include "model/numeral.h"
#include "model/text.h"

namespace repdiff {
namespace {

using text::Numeral;

bool is_within(double unit, double a, double b, DType type = DType::f64) {
  // Reading a decimal rounds it, which must not tip a difference of exactly one unit over.
  return unit > 0 && std::fabs(a - b) <= unit + (std::fabs(a) + 2 * unit) *
                                                    (type == DType::f32 ? 0x1p-23 : 0x1p-51);
}

enum class Shown : std::uint8_t {
  // B as f64, with A's value wherever it is within one step of A.
  excused_b,
  // For those cells, A - B in steps; NaN for the others.
  steps_apart
};

class LastPlaceCursor final : public Cursor {
 public:
  LastPlaceCursor(const Variable& a, const Variable& b, const PrintedSteps& steps, Shown shown)
      : printed_(a.open_text()),
        b_(b.open()),
        encoding_(b.encoding),
        steps_(steps),
        type_(a.dtype),
        shown_(shown) {}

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
      if (shown_ == Shown::excused_b) {
        block_[i] = a != b && is_within(steps_.of(printed), a, b, type_) ? a : b;
      } else if (a == b) {
        block_[i] = 0;
      } else {
        const double step = steps_.of(printed);
        // Within half a step, A is B as it should be rounded.
        const double apart = is_within(step / 2, a, b, type_) ? 0 : (a - b) / step;
        block_[i] = is_within(step, a, b, type_) ? apart : NAN;
      }
    }
    return block_.data();
  }

 private:
  std::unique_ptr<Cursor> printed_;
  std::unique_ptr<Cursor> b_;
  Encoding encoding_;
  PrintedSteps steps_;
  DType type_;
  Shown shown_;
  std::vector<double> block_;
};

class ZeroCursor final : public Cursor {
 public:
  void load(const Box& /*tile*/) override {}
  const void* next(std::size_t count) override {
    block_.resize(count);
    return block_.data();
  }

 private:
  std::vector<double> block_;
};

Variable last_place_view(const Variable& a, const Variable& b, const PrintedSteps& steps,
                         Shown shown = Shown::excused_b) {
  Variable view = b;
  view.encoding = {.type = DType::f64};
  view.open = [&a, &b, &steps, shown] {
    return std::make_unique<LastPlaceCursor>(a, b, steps, shown);
  };
  return view;
}

// Whether many cells in a row have moved by a step the same way, which the mean of all may hide.
bool has_moved_run(const Operand& steps_apart) {
  const std::uint64_t count = element_count(steps_apart.variable.shape);
  Reader reader(steps_apart);
  reader.load(Box::whole(steps_apart.variable.shape));
  double run = 0;
  for (std::uint64_t first = 0; first < count; first += kCellsAtOnce) {
    const std::size_t taken = std::min(kCellsAtOnce, count - first);
    for (const double apart : std::span(static_cast<const double*>(reader.next(taken)), taken)) {
      // Against a B with more digits, a tie is half a step off.
      const double moved = std::fabs(apart) > 0.75 ? std::copysign(1.0, apart) : 0;
      run = run * moved > 0 ? run + moved : moved;
      if (std::fabs(run) == kFewestSteps) return true;
    }
  }
  return false;
}

std::string last_place_bias(const Operand& a, const Operand& b, const PrintedSteps& steps,
                            const Remeasure& remeasure) {
  const Variable apart = last_place_view(a.variable, b.variable, steps, Shown::steps_apart);
  Variable zero = apart;
  zero.open = [] { return std::make_unique<ZeroCursor>(); };
  const Rule numbers = choose_rule({.exact = true}, {DType::f64}, {DType::f64});
  const Measured measured = remeasure({a.label, apart}, {b.label, zero}, numbers, std::nullopt);
  const Statistics differences = statistics_of(measured.summary);
  std::string reason = bias_reason(differences, 1, "of the last printed digit");
  if (reason.empty() && static_cast<double>(differences.differing) >= kFewestSteps &&
      has_moved_run({a.label, apart})) {
    reason = number_text(kFewestSteps) +
             " values in a row have moved the same way in the last printed digit, a bias and not "
             "rounding";
  }
  return reason;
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
  const PrintedSteps steps(a);
  const Variable narrow_a =
      a.variable.dtype == DType::f64 ? a.variable : last_place_view(a.variable, a.variable, steps);
  const Variable excused_b = last_place_view(a.variable, b.variable, steps);
  const Measured measured = remeasure({a.label, narrow_a}, {b.label, excused_b}, rule, check.axis);
  const Judgement again =
      judge_arrays(rule, {a.label, narrow_a}, {b.label, excused_b}, measured.summary, remeasure);
  Judgement& judgement = result.judgement;
  Statistics& numbers = judgement.statistics;
  if (again.passed() && numbers.mismatched == 0) {
    if (std::string bias = last_place_bias(a, b, steps, remeasure); !bias.empty()) {
      judgement.reason = std::move(bias);
      return;
    }
  }

  if (result.slices) excuse_slices(*result.slices, measured.slices);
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
