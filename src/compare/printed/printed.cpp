#include "compare/printed/printed.h"

#include <array>
#include <cmath>

#include "compare/printed/printed_cells.h"
#include "compare/printed/printed_words.h"
#include "kernel/wide.h"
#include "model/numeral.h"
#include "model/text.h"
#include "rule/judge.h"

namespace repdiff {
namespace {

using text::Numeral;

bool is_within_last_place(const Numeral& printed, double a, double b) {
  const double unit = text::last_place(printed);
  // Reading a decimal rounds it, which must not tip a difference of exactly one unit over.
  return unit > 0 && std::fabs(a - b) <= unit + (std::fabs(a) + 2 * unit) * 0x1p-51;
}

// B as f64, with A's value wherever it is within one unit of A's last place.
class ExcusingCursor final : public Cursor {
 public:
  ExcusingCursor(const Variable& a, const Variable& b)
      : printed_(a.open_printed()), b_(b.open()), encoding_(b.encoding) {}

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
      block_[i] = a != b && is_within_last_place(printed, a, b) ? a : b;
    }
    return block_.data();
  }

 private:
  std::unique_ptr<Cursor> printed_;
  std::unique_ptr<Cursor> b_;
  Encoding encoding_;
  std::vector<double> block_;
};

Variable excused(const Variable& a, const Variable& b) {
  Variable view = b;
  view.encoding = {.type = DType::f64};
  view.open = [&] { return std::make_unique<ExcusingCursor>(a, b); };
  return view;
}

void excuse_slices(Slices& slices, const Slices& excused) {
  slices.first_failing = excused.first_failing;
  for (std::size_t i = 0; i < slices.all.size(); ++i) {
    Slice& slice = slices.all[i];
    slice.failing = excused.all[i].failing - excused.all[i].mismatched + slice.mismatched;
  }
}

// Judges again without the differences that the last place excuses. The numbers stay the real ones.
void excuse_last_places(VariableResult& result, const Operand& a, const Operand& b,
                        const Tolerance& tolerance, std::optional<std::size_t> axis,
                        const Resources& resources) {
  const Rule rule = choose_rule(tolerance, {DType::f64}, {DType::f64});
  const Variable narrow_a =
      a.variable.dtype == DType::f64 ? a.variable : excused(a.variable, a.variable);
  const Variable excused_b = excused(a.variable, b.variable);
  std::optional<SliceCollector> slices;
  if (result.slices) slices.emplace(rule, result.shape, axis.value(), std::span<const Bounds>());
  const std::array<Operand, 2> operands = {{{a.file_name, narrow_a}, {b.file_name, excused_b}}};
  const std::array probes = {Probe{0, 1, rule.gauge, slices ? &*slices : nullptr}};
  const Judgement again = judge(rule, measure(operands, probes, resources, nullptr)[0].summary);
  if (slices) excuse_slices(*result.slices, slices->finish("", true));

  Judgement& judgement = result.judgement;
  Statistics& numbers = judgement.statistics;
  numbers.failing = again.statistics.failing - again.statistics.mismatched + numbers.mismatched;
  numbers.excused = again.statistics.excused;
  if (numbers.mismatched > 0) return;
  if (again.passed()) {
    judgement = {.verdict = Verdict::close, .statistics = numbers};
    return;
  }
  const auto real = [&](const std::optional<Place>& place) -> std::optional<Place> {
    if (!place) return std::nullopt;
    return Place{place->position, value_at(a, place->position), value_at(b, place->position)};
  };
  judgement.reason = again.reason;
  if (again.statistics.failing > 0 && again.reason.ends_with("relative"))
    judgement.reason += ", and by more than the last printed digit excuses";
  judgement.evidence = real(again.evidence);
  numbers.worst = real(again.statistics.worst);
}

// The ways in which two cells can differ that their values as numbers do not show.
class CellDifferences {
 public:
  struct Found {
    std::uint64_t count = 0;
    std::uint64_t first = 0;

    void add(std::uint64_t position) {
      if (count++ == 0) first = position;
    }
  };
  Found words;     // a word, stars or nothing, against something else
  Found integers;  // unequal, among decimals
  Found zeros;     // equal integers with other leading zeros
  Found digits;    // past those that the type holds
  // Those of `words` where neither side is a number, so that the kernel saw no mismatch.
  std::uint64_t unseen = 0;

  CellDifferences(const Operand& a, const Operand& b, const Judgement& judgement)
      : identical_(judgement.verdict == Verdict::identical) {
    const auto may_hold_words = [](const Variable& v) {
      return v.encoding.missing_count > 0 || v.dtype == DType::f128;
    };
    const bool looks_at_all =
        identical_ || may_hold_words(a.variable) || may_hold_words(b.variable);
    find_cells({{a.file_name, as_printed(a.variable)}}, {{b.file_name, as_printed(b.variable)}},
               [&](std::string_view x, std::string_view y, std::uint64_t position) {
                 if (looks_at_all || x.find('.') == std::string_view::npos) add(x, y, position);
                 return false;
               });
  }

 private:
  void add(std::string_view cell_a, std::string_view cell_b, std::uint64_t position) {
    const Numeral a = text::numeral_of(cell_a);
    const Numeral b = text::numeral_of(cell_b);
    const auto is_missing = [](std::string_view cell, const Numeral& numeral) {
      return cell.empty() || numeral.form == Numeral::nan;
    };
    if (is_missing(cell_a, a) && is_missing(cell_b, b)) return;
    if (a.form == Numeral::stars && b.form == Numeral::stars) return;
    if (!a.is_number() || !b.is_number()) {
      words.add(position);
      const auto has_value = [](const Numeral& n) {
        return n.is_number() && n.form != Numeral::nan;
      };
      if (!has_value(a) && !has_value(b)) ++unseen;
    } else if (a.form == Numeral::integer && b.form == Numeral::integer) {
      if (text::to_f128(a) == text::to_f128(b)) {
        if (a.whole != b.whole) zeros.add(position);
      } else if (a.whole != b.whole || text::magnitude_of(a) != 0U) {
        integers.add(position);
      }
    } else if (identical_ && a.is_finite() && !text::is_same_number(a, b)) {
      digits.add(position);
    }
  }

  bool identical_;
};

void check_cells(Judgement& judgement, const Operand& a, const Operand& b, const Rule& rule) {
  // Unequal integers have failed already, and may be many.
  if (is_integer(a.variable.dtype) && is_integer(b.variable.dtype) && !judgement.passed()) return;
  const CellDifferences found(a, b, judgement);
  Statistics& numbers = judgement.statistics;
  const auto fail = [&](const CellDifferences::Found& where, const std::string& reason) {
    judgement.verdict = Verdict::different;
    judgement.reason = reason + ", at " + count_text(where.count, "position");
    judgement.evidence = Place{where.first, printed_at(a, where.first), printed_at(b, where.first)};
    judgement.would_pass = {};
    numbers.worst = Place{where.first, value_at(a, where.first), value_at(b, where.first)};
  };
  if (found.words.count > 0) {
    numbers.mismatched += found.unseen;
    numbers.failing += found.unseen;
    return fail(found.words, "stars, a word or an empty cell on one side only");
  }
  if (!judgement.passed()) return;
  if (found.integers.count > 0 && rule.automatic == AutoRule::floats) {
    fail(found.integers, "integers differ, which must be equal");
    numbers.failing = found.integers.count;
    judgement.would_pass = smallest_passing(rule.tolerance, numbers);
  } else if (found.zeros.count > 0) {
    fail(found.zeros, "the leading zeros differ, which matter in an ID or after a decimal comma");
    numbers.failing = found.zeros.count;
  } else if (found.digits.count > 0 && rule.tolerance.exact) {
    fail(found.digits,
         "digits differ past those that " + std::string(name_of(a.variable.dtype)) + " holds");
    numbers.failing = found.digits.count;
  } else if (found.digits.count > 0) {
    judgement.verdict = Verdict::close;
  }
}

bool are_words(const Operand& a, const Operand& b) {
  return is_words(a.variable) && is_words(b.variable);
}

}  // namespace

void review_printed(VariableResult& result, const Operand& a, const Operand& b, const Rule& rule,
                    std::optional<std::size_t> axis, const Resources& resources) {
  Judgement& judgement = result.judgement;
  if (are_words(a, b) && !judgement.passed()) return explain_words(result, a, b);
  if (a.variable.open_printed && a.variable.dtype != DType::text) {
    if (rule.automatic == AutoRule::floats && !judgement.passed() &&
        judgement.statistics.differing > 0)
      excuse_last_places(result, a, b, rule.tolerance, axis, resources);
    if (b.variable.open_printed) check_cells(judgement, a, b, rule);
  }
  if (judgement.evidence)
    result.location = location_of(a.variable, b.variable, judgement.evidence->position);
}

void explain_printed_structure(VariableResult& result, const Operand& a, const Operand& b) {
  if (are_words(a, b)) return explain_words(result, a, b);
  if (!a.variable.open_printed || !b.variable.open_printed) return;
  const std::uint64_t count_a = element_count(a.variable.shape);
  const std::uint64_t count_b = element_count(b.variable.shape);
  if (count_a != count_b) {
    result.judgement.reason =
        "A has " + count_text(count_a, "value") + " and B has " + count_text(count_b);
    result.location = location_of(a.variable, b.variable, std::min(count_a, count_b));
    return;
  }
  const std::optional<std::uint64_t> first =
      find_cells({{a.file_name, as_printed(a.variable)}}, {{b.file_name, as_printed(b.variable)}},
                 [](auto... /*cells*/) { return true; });
  if (!first) return;
  result.judgement.evidence = Place{*first, printed_at(a, *first), printed_at(b, *first)};
  result.location = location_of(a.variable, b.variable, *first);
}

}  // namespace repdiff
