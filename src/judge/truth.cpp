#include "judge/truth.h"

#include <fmt/format.h>

#include "dataset/metadata.h"
#include "judge/statistics.h"
#include "plan/rule.h"

namespace repdiff {

void check_truth(const Operand& truth, const Variable& variable, std::string_view hint) {
  const Variable& exact = truth.variable;
  std::string cause = exact.error.empty() ? exact.unreachable : exact.error;
  if (cause.empty()) {
    const auto names = [](const Variable& v) {
      return std::set(v.dimensions.begin(), v.dimensions.end());
    };
    cause = dimension_difference(variable, names(variable), exact, names(exact), "the truth");
    if (cause.empty()) cause = structure_difference(variable, exact, "the truth");
    if (!cause.empty()) cause = fmt::format("it cannot be the truth, since {}{}", cause, hint);
  }
  if (!cause.empty()) throw Error(fmt::format("{}: {}", truth.file_name, cause));
}

KernelConfig truth_config(const Variable& side, const Variable& truth) {
  return choose_rule({.exact = true}, {side.dtype, side.step}, {truth.dtype, truth.step}).config;
}

std::shared_ptr<const Truth> weigh_against_truth(const Summary& a, const Summary& b) {
  Truth truth{statistics_of(a), statistics_of(b)};
  // A NaN where the truth has a number is worse than any error.
  const std::pair of_a(truth.a.mismatched, truth.a.norm_diff);
  const std::pair of_b(truth.b.mismatched, truth.b.norm_diff);
  if (of_a != of_b) truth.closer = of_a < of_b ? Truth::Closer::a : Truth::Closer::b;
  return std::make_shared<Truth>(std::move(truth));
}

}  // namespace repdiff
