#include "judge/second_look.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "judge/floats.h"
#include "judge/values.h"
#include "model/fill_value.h"
#include "model/text.h"

namespace repdiff {
namespace {

// False if the array's type cannot hold the value as it is stored.
bool mask(Variable& variable, double value) {
  Encoding& encoding = variable.encoding;
  if (encoding.packed || encoding.missing_count == Encoding::kMaxMissing) return false;
  if (encoding.type == DType::f64) encoding.mask(std::bit_cast<std::uint64_t>(value));
  if (encoding.type == DType::f32 && std::fabs(value) <= 0x1p127)
    encoding.mask(std::bit_cast<std::uint32_t>(static_cast<float>(value)));
  return encoding.type == DType::f32 || encoding.type == DType::f64;
}

Judgement judge_in_rounds(const Rule& rule, const Operand& a, const Operand& b,
                          const Summary& summary, const Remeasure& remeasure, int rounds_left);

// A fill value that the file does not declare swamps the norm and the range. The reported numbers
// keep it, but the verdict is that of the other values. False if there is none.
bool judge_without_fill(Judgement& judgement, const Rule& rule, const Operand& a, const Operand& b,
                        const Summary& summary, const Remeasure& remeasure, int rounds_left) {
  const Argmax& worst = summary.argmaxes[kGreatestDiff];
  const double moved = std::max(std::fabs(worst.a.number), std::fabs(worst.b.number));
  Variable x = a.variable;
  Variable y = b.variable;
  std::optional<double> fill;
  for (const double extreme : {summary.least_a, summary.greatest_a}) {
    // As for land that is stored as 0, where the other values hardly vary.
    const double opposite = extreme == summary.least_a ? summary.greatest_a : summary.least_a;
    const bool hides_pattern =
        rule.automatic == AutoRule::floats && extreme == std::rint(extreme) &&
        std::fabs(opposite - worst.a.number) < kLeastContrast * judgement.statistics.rms_diff;
    if ((is_fill_value(extreme) || is_fill_beside(moved, extreme) || hides_pattern) &&
        mask(x, extreme) && mask(y, extreme))
      fill = extreme;
  }
  if (!fill) return false;
  const Summary rest = remeasure({a.label, x}, {b.label, y}, rule, std::nullopt).summary;
  // Then it was a value like any other.
  if (rest.mismatched > 0 || rest.compared == summary.compared) return false;
  Statistics numbers = std::move(judgement.statistics);
  judgement = judge_in_rounds(rule, {a.label, x}, {b.label, y}, rest, remeasure, rounds_left - 1);
  numbers.failing = judgement.statistics.failing;
  numbers.excused = judgement.statistics.excused;
  numbers.worst = judgement.statistics.worst;
  judgement.statistics = std::move(numbers);
  if (!judgement.passed())
    judgement.reason =
        "apart from the fill value " + number_text(*fill, 6) + ", " + judgement.reason;
  return true;
}

Judgement judge_in_rounds(const Rule& rule, const Operand& a, const Operand& b,
                          const Summary& summary, const Remeasure& remeasure, int rounds_left) {
  Judgement judgement = judge(rule, summary);
  const Statistics& numbers = judgement.statistics;
  const bool is_doubtful = is_in_doubt(rule, summary, numbers);
  const bool rests_on_norm = rule.automatic == AutoRule::floats
                                 ? judgement.passed() || is_doubtful
                                 : rule.tolerance.norm_tol && numbers.failing == 0;
  if (rests_on_norm && summary.differing > 0 && rounds_left > 0 &&
      judge_without_fill(judgement, rule, a, b, summary, remeasure, rounds_left))
    return judgement;
  if (!is_doubtful) return judgement;
  const Profiles profiles = remeasure.profiles(a, b);
  return judge(rule, summary, &profiles);
}

}  // namespace

Judgement judge_arrays(const Rule& rule, const Operand& a, const Operand& b, const Summary& summary,
                       const Remeasure& remeasure) {
  // One fill value may hide another, as 1e20 does -9999.
  constexpr int kRounds = 2;
  return judge_in_rounds(rule, a, b, summary, remeasure, kRounds);
}

}  // namespace repdiff
