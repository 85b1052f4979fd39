#include "judge/envelope.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/verdict.h"
#include "model/error.h"
#include "model/text.h"

namespace repdiff {
namespace {

double margin_of(double limit, double seen) {
  if (seen == 0) return HUGE_VAL;
  // Rounding must not bring the quotient up to 1.
  return seen > limit ? std::min(limit / seen, std::nextafter(1.0, 0.0)) : limit / seen;
}

double greatest_of(const Statistics& numbers) {
  return std::max(-numbers.min_diff, numbers.max_diff);
}

std::string excess_text(const Bounds& bounds, const Statistics& numbers) {
  const bool by_greatest = greatest_of(numbers) > bounds.atol;
  const double seen = by_greatest ? greatest_of(numbers) : numbers.rel_diff;
  const double limit = by_greatest ? bounds.atol : bounds.norm_tol.value_or(0);
  int digits = 3;
  while (digits < 17 && number_text(seen, digits) == number_text(limit, digits)) ++digits;
  return fmt::format("{} {} is outside the envelope, which allows {}",
                     by_greatest ? "the greatest difference" : "rel-diff",
                     number_text(seen, digits), exact_text(limit));
}

BoundCheck bound_check_of(const Bounds& bounds, const Statistics& numbers, const Extent& extent) {
  BoundCheck check{0, bounds, numbers.rel_diff, margin_of(bounds.atol, greatest_of(numbers))};
  if (bounds.norm_tol)
    check.margin = std::min(check.margin, margin_of(*bounds.norm_tol, numbers.rel_diff));
  if (numbers.mismatched > 0) {
    check.margin = 0;
  } else if (bounds.reference && *bounds.reference != extent.values) {
    check.has_other_reference = true;
    const auto [least, greatest] = *bounds.reference;
    // A run of the same case is itself within the envelope.
    if (std::max(std::fabs(extent.values.least - least),
                 std::fabs(extent.values.greatest - greatest)) > bounds.atol) {
      throw Error(fmt::format(
          "the policy was calibrated on another reference, whose values went from {} to {} where "
          "A's go from {} to {}; give that reference first, or calibrate again",
          exact_text(least), exact_text(greatest), exact_text(extent.values.least),
          exact_text(extent.values.greatest)));
    }
  }
  return check;
}

// A failure that no limit could excuse keeps its reason.
void fail_unless_worse(Judgement& judgement, std::string reason,
                       const std::optional<Place>& evidence) {
  if (judgement.passed() || !judgement.would_pass.is_auto())
    fail(judgement, std::move(reason), evidence);
}

void check_slices(std::span<const Bounds> envelope, VariableResult& variable, Slices& slices) {
  for (std::size_t i = 0; i < envelope.size(); ++i) {
    const Slice& slice = slices.all[i];
    variable.bound_checks.push_back(bound_check_of(envelope[i], slice, slice.extent));
    variable.bound_checks.back().slice = i;
  }
  const auto first = std::ranges::find_if(variable.bound_checks, &BoundCheck::is_outside);
  if (first == variable.bound_checks.end()) return;
  const Slice& slice = slices.all[first->slice];
  slices.first_failing = std::min(first->slice, slices.first_failing.value_or(first->slice));
  fail_unless_worse(variable.judgement,
                    fmt::format("at {} {}, {}", slices.dimension, slices.start + first->slice,
                                excess_text(first->bounds, slice)),
                    slice.worst);
}

}  // namespace

Extent extent_of(const Rule& rule, const Summary& summary) {
  const bool known = rule.config.tracks_range && summary.least_a <= summary.greatest_a;
  // Which of two zeros is the lesser depends on the order of the values.
  return {known ? Interval{summary.least_a + 0.0, summary.greatest_a + 0.0} : Interval(),
          rule.a.step, rule.a.dtype, is_coordinate(rule) ? Role::coordinate : rule.a.role};
}

void check_envelope(std::span<const Bounds> envelope, VariableResult& variable) {
  if (envelope.empty()) return;
  if (variable.slices && !envelope.front().at.empty())
    return check_slices(envelope, variable, *variable.slices);
  const Statistics& numbers = variable.judgement.statistics;
  variable.bound_checks = {bound_check_of(envelope.front(), numbers, variable.extent)};
  if (variable.bound_checks.front().is_outside())
    fail_unless_worse(variable.judgement, excess_text(envelope.front(), numbers), numbers.worst);
}

void check_envelopes_still_test(RunResult& result) {
  struct Seen {
    bool untested = false;
    bool tested = false;
  };
  std::vector<Seen> runs(result.runs.size());
  bool has_other_reference = false;
  for (const FileResult& file : result.files) {
    for (const VariableResult& variable : file.variables) {
      for (const BoundCheck& check : variable.bound_checks) {
        runs[file.run].untested |= !check.bounds.tested;
        runs[file.run].tested |= check.bounds.tests_growth();
        has_other_reference |= check.has_other_reference;
      }
    }
  }
  if (has_other_reference) {
    result.warnings.push_back(
        fmt::format("{} is near the reference that {} was calibrated on, but is another run; the "
                    "rate of false alarms holds only for that one",
                    result.a, result.policy));
  }
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (!runs[i].untested || runs[i].tested || result.runs[i].verdict > Verdict::close) continue;
    result.runs[i].verdict = Verdict::error;
    throw Error(fmt::format(
        "nothing is still tested in {}: wherever the members of the ensemble differ, their "
        "spread has grown to the size of the field",
        result.runs[i].path));
  }
}

}  // namespace repdiff
