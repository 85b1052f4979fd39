#include <set>

#include "adapt/adapters.h"
#include "adapt/match.h"
#include "dataset/metadata.h"
#include "formats/input.h"

namespace repdiff {
namespace {

// Why these cannot be the variable's true values; empty if they can.
std::string truth_error(const Variable& truth, const Variable& variable, const Settings& settings) {
  if (!truth.unreachable.empty()) return truth.unreachable;
  const auto names = [](const Variable& v) {
    return std::set(v.dimensions.begin(), v.dimensions.end());
  };
  std::string cause =
      dimension_difference(variable, names(variable), truth, names(truth), "the truth");
  if (cause.empty()) cause = structure_difference(variable, truth, "the truth");
  if (cause.empty()) return {};
  return fmt::format("it cannot be the truth, since {}{}", cause, offset_hint(settings));
}

}  // namespace

TrueValues match_truth(Pair& pair, const Scope& scope) {
  const Dataset& a = *pair.a;
  if (!pair.truth || (a.is_untyped() && scope.in_directory)) return {};
  const Dataset& truth = *pair.truth;
  if (a.is_untyped()) throw unknown_format(a);
  if (truth.is_untyped()) {
    throw Error(
        truth.label +
        ": its format is not known; for a raw array, give its type, as with --truth-dtype f64");
  }
  std::vector<Match> matches =
      match_variables(a, truth, selection_between(a, truth, scope.settings.selection));
  std::erase_if(matches, [](const Match& match) {
    return match.a == nullptr || match.a->dtype == DType::text ||
           (match.b == nullptr && match.a->is_attribute);
  });
  take_out(
      matches, [](const Match& match) { return match.b == nullptr; },
      [](const Match& match) { return match.a->name; }, "variable", "without true values",
      pair.notes);
  if (!matches.empty()) scope.usage.note_truth();
  if (!scope.in_directory) scope.usage.check_truth();
  TrueValues values;
  for (const Match& match : matches) values.emplace(match.a, match.b);
  return values;
}

void attach_truth(Pair& pair, const TrueValues& truth) {
  for (Match& match : pair.matches) {
    const auto found = truth.find(match.source);
    if (found != truth.end() && match.is_readable()) match.truth = found->second;
  }
}

void check_truth(Pair& pair, const Settings& settings) {
  for (Match& match : pair.matches) {
    if (!match.has_truth()) continue;
    Variable unfit;
    unfit.error = truth_error(*match.truth, *match.a, settings);
    if (!unfit.error.empty()) match.truth = pair.keep(std::move(unfit));
  }
}

}  // namespace repdiff
