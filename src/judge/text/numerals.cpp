#include "judge/text/numerals.h"

#include <array>
#include <cmath>
#include <optional>

#include "dataset/cells.h"
#include "judge/evidence.h"
#include "judge/text/last_place.h"
#include "judge/text/printed_steps.h"
#include "judge/text/words.h"
#include "judge/values.h"
#include "judge/verdict.h"
#include "model/numeral.h"
#include "model/text.h"

namespace repdiff {
namespace {

using text::Numeral;

bool may_hold_words(const Variable& printed) {
  return printed.encoding.missing_count > 0 || printed.dtype == DType::f128;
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
  Found zeros;     // equal integers with other leading zeros, or -00 against 00
  Found digits;    // past those that the type holds
  Found spelling;  // any at all
  // Those of `words` where neither side is a number, so that the kernel saw no mismatch.
  std::uint64_t unseen = 0;

  CellDifferences(const Operand& a, const Operand& b, const Judgement& judgement)
      : a_(a),
        identical_(judgement.verdict == Verdict::identical),
        // Among integers, a signed zero is the whole part of a negative angle or time.
        heeds_sign_(is_integer(a.variable.dtype) && judgement.statistics.norm_sum > 0) {
    const bool looks_at_all =
        identical_ || may_hold_words(a.variable) || may_hold_words(b.variable);
    find_cells({{a.label, as_text(a.variable)}}, {{b.label, as_text(b.variable)}},
               [&](std::string_view x, std::string_view y, std::uint64_t position) {
                 if (looks_at_all || x.find('.') == std::string_view::npos) add(x, y, position);
                 return false;
               });
  }

 private:
  void add(std::string_view cell_a, std::string_view cell_b, std::uint64_t position) {
    spelling.add(position);
    const Numeral a = text::numeral_of(cell_a);
    const Numeral b = text::numeral_of(cell_b);
    const auto is_missing = [](std::string_view cell, const Numeral& numeral) {
      return cell.empty() || numeral.form == Numeral::nan;
    };
    if (is_missing(cell_a, a) && is_missing(cell_b, b)) return;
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
        if (!is_rounded(a, b)) integers.add(position);
      } else if (heeds_sign_ || a.whole.size() > 1) {
        zeros.add(position);
      }
    } else if (identical_ && a.is_finite() && !text::is_same_number(a, b)) {
      digits.add(position);
    }
  }

  // Whether two integers are decimals that %g has printed without a point, a step apart.
  bool is_rounded(const Numeral& a, const Numeral& b) {
    if (!steps_) steps_.emplace(a_);
    const double apart = std::fabs(text::to_f64(a).value_or(NAN) - text::to_f64(b).value_or(NAN));
    return apart == 1 && steps_->of(a) == 1;
  }

  Operand a_;
  std::optional<PrintedSteps> steps_;
  bool identical_;
  bool heeds_sign_;
};

void fail_at(Judgement& judgement, const Operand& a, const Operand& b,
             const CellDifferences::Found& where, const std::string& reason) {
  const auto shown = [&](const Operand& side) {
    return side.variable.open_text ? text_at(side, where.first) : value_at(side, where.first);
  };
  fail(judgement, reason + ", at " + count_text(where.count, "position"),
       Place{where.first, shown(a), shown(b)});
  judgement.statistics.worst = place_at(a, b, where.first);
}

void check_cells(Judgement& judgement, const Operand& a, const Operand& b, const Rule& rule) {
  // Unequal integers have failed already, and may be many.
  if (is_integer(a.variable.dtype) && is_integer(b.variable.dtype) && !judgement.passed()) return;
  const CellDifferences found(a, b, judgement);
  Statistics& numbers = judgement.statistics;
  if (found.words.count > 0) {
    numbers.mismatched += found.unseen;
    numbers.failing += found.unseen;
    return fail_at(judgement, a, b, found.words, "stars, a word or an empty cell on one side only");
  }
  if (!judgement.passed()) return;
  if (found.integers.count > 0 && rule.automatic == AutoRule::floats) {
    fail_at(judgement, a, b, found.integers, "integers differ, which must be equal");
    numbers.failing = found.integers.count;
    judgement.would_pass = smallest_passing(rule.tolerance, numbers);
  } else if (found.zeros.count > 0) {
    fail_at(
        judgement, a, b, found.zeros,
        "leading zeros or the sign of a zero differ, which matter in an ID, in an angle or after "
        "a decimal comma");
    numbers.failing = found.zeros.count;
  } else if (found.spelling.count > 0 && rule.tolerance.exact) {
    fail_at(judgement, a, b, found.spelling, "the digits or their spelling differ");
    numbers.failing = found.spelling.count;
  } else if (found.digits.count > 0) {
    judgement.verdict = Verdict::close;
  }
}

// As R, pandas, NumPy, SQL and spreadsheets print a missing value.
bool says_missing(std::string_view cell) {
  constexpr std::array kWords = {"", "na", "n/a", "#n/a", "<na>", "--", "null", "none", "missing"};
  return std::ranges::find(kWords, lower_case(std::string(cell))) != kWords.end();
}

// Against another format, whose NaN or mask has matched each cell that holds no number.
void check_cells_beside_array(Judgement& judgement, const Operand& a, const Operand& b) {
  const Operand& printed = a.variable.open_text ? a : b;
  if (!judgement.passed() || !may_hold_words(printed.variable)) return;
  CellDifferences::Found words;
  find_cell({printed.label, as_text(printed.variable)},
            [&](std::string_view cell, std::uint64_t position) {
              if (!text::numeral_of(cell).is_number() && !says_missing(cell)) words.add(position);
              return false;
            });
  if (words.count == 0) return;
  judgement.statistics.mismatched = judgement.statistics.failing = words.count;
  fail_at(judgement, a, b, words, "stars or a word against a missing value");
}

bool are_words(const Operand& a, const Operand& b) {
  return is_words(a.variable) && is_words(b.variable);
}

}  // namespace

void judge_numerals(VariableResult& result, const Check& check, const Remeasure& remeasure) {
  const Operand a = check.a();
  const Operand b = check.b();
  const Rule& rule = check.rule;
  Judgement& judgement = result.judgement;
  if (are_words(a, b) && !judgement.passed()) return explain_words(result, a, b);
  if (a.variable.dtype != DType::text) {
    const bool has_noise =
        rule.automatic == AutoRule::floats ||
        (rule.automatic == AutoRule::coordinate && rule.a.role == Role::coordinate);
    if (a.variable.open_text && has_noise && !judgement.passed() &&
        judgement.statistics.differing > 0)
      excuse_last_places(result, check, remeasure);
    if (a.variable.open_text && b.variable.open_text) {
      if (rule.automatic == AutoRule::none) allow_decimal_rounding(result, rule.tolerance);
      check_cells(judgement, a, b, rule);
    } else if (a.variable.open_text || b.variable.open_text) {
      check_cells_beside_array(judgement, a, b);
    }
  }
  if (judgement.evidence)
    result.location = location_of(a.variable, b.variable, judgement.evidence->position);
}

void explain_textual_mismatch(VariableResult& result, const Operand& a, const Operand& b) {
  if (are_words(a, b)) return explain_words(result, a, b);
  if (!a.variable.open_text || !b.variable.open_text) return;
  const std::uint64_t count_a = element_count(a.variable.shape);
  const std::uint64_t count_b = element_count(b.variable.shape);
  if (count_a != count_b) {
    result.judgement.reason =
        "A has " + count_text(count_a, "value") + " and B has " + count_text(count_b);
    result.location = location_of(a.variable, b.variable, std::min(count_a, count_b));
    return;
  }
  const std::optional<std::uint64_t> first =
      first_differing_cell({{a.label, as_text(a.variable)}}, {{b.label, as_text(b.variable)}});
  if (!first) return;
  result.judgement.evidence = Place{*first, text_at(a, *first), text_at(b, *first)};
  result.location = location_of(a.variable, b.variable, *first);
}

}  // namespace repdiff
