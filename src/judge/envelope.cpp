#include "judge/envelope.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/verdict.h"
#include "model/error.h"
#include "model/sketch.h"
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

std::string excess_text(std::string_view measure, double seen, double limit) {
  int digits = 3;
  while (digits < 17 && number_text(seen, digits) == number_text(limit, digits)) ++digits;
  return fmt::format("{} {} is outside the envelope, which allows {}", measure,
                     number_text(seen, digits), exact_text(limit));
}

// "time 3", or for an axis that has only a number "index 3 of axis 0".
std::string place_text(const std::string& dimension, const std::string& indices) {
  return dimension.find_first_not_of("0123456789") != std::string::npos
             ? fmt::format("{} {}", dimension, indices)
             : fmt::format("index {} of axis {}", indices, dimension);
}

// The bin that comes closest to the limit of its level.
struct TightestLevel {
  double margin = HUGE_VAL;
  // With that bin's own indices.
  LevelLimit limit{};
  double diff = 0;
};

TightestLevel tightest_level(const Bounds& bounds, const Extent& extent) {
  TightestLevel tightest;
  for (const LevelLimit& limit : bounds.levels) {
    const auto profile = std::ranges::find(extent.profiles, limit.axis, &Profile::axis);
    if (extent.is_estimated && profile == extent.profiles.end()) continue;
    if (profile == extent.profiles.end() || limit.first < profile->start ||
        limit.last >= profile->end) {
      throw Error(fmt::format(
          "its rule has a limit for index {} to {} of axis {}, which it lacks; calibrate again",
          limit.first, limit.last, limit.axis));
    }
    for (std::uint64_t bin = (limit.first - profile->start) / profile->width;
         bin <= (limit.last - profile->start) / profile->width; ++bin) {
      const double diff = profile->bins[bin].diff;
      const double margin = margin_of(limit.atol, diff);
      if (margin >= tightest.margin) continue;
      const std::uint64_t first = profile->start + bin * profile->width;
      const std::uint64_t last = std::min(first + profile->width, profile->end) - 1;
      tightest = {margin, {limit.axis, first, last, limit.atol}, diff};
    }
  }
  return tightest;
}

// Why a check is outside, and the place that shows it, if one is known.
std::pair<std::string, std::optional<Place>> excess_of(const Bounds& bounds,
                                                       const Statistics& numbers,
                                                       const Extent& extent,
                                                       const std::vector<std::string>& dimensions) {
  if (greatest_of(numbers) > bounds.atol) {
    return {excess_text("the greatest difference", greatest_of(numbers), bounds.atol),
            numbers.worst};
  }
  if (bounds.norm_tol && numbers.rel_diff > *bounds.norm_tol)
    return {excess_text("rel-diff", numbers.rel_diff, *bounds.norm_tol), numbers.worst};
  const TightestLevel level = tightest_level(bounds, extent);
  if (level.margin >= 1)
    return {excess_text("a relative difference of", numbers.max_rel, bounds.max_rel.value_or(0)),
            std::nullopt};
  const LevelLimit& limit = level.limit;
  const bool is_named = limit.axis < dimensions.size() && !dimensions[limit.axis].empty();
  const std::string indices = limit.first == limit.last
                                  ? std::to_string(limit.first)
                                  : fmt::format("{} to {}", limit.first, limit.last);
  const std::string place =
      place_text(is_named ? dimensions[limit.axis] : std::to_string(limit.axis), indices);
  return {excess_text(fmt::format("at {}, the greatest difference", place), level.diff, limit.atol),
          std::nullopt};
}

BoundCheck bound_check_of(const Bounds& bounds, const Statistics& numbers, const Extent& extent) {
  BoundCheck check{0, bounds, numbers.rel_diff,
                   std::min(margin_of(bounds.atol, greatest_of(numbers)),
                            tightest_level(bounds, extent).margin)};
  if (bounds.norm_tol)
    check.margin = std::min(check.margin, margin_of(*bounds.norm_tol, numbers.rel_diff));
  if (bounds.max_rel)
    check.margin = std::min(check.margin, margin_of(*bounds.max_rel, numbers.max_rel));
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
  const auto [reason, evidence] =
      excess_of(first->bounds, slice, slice.extent, variable.dimensions);
  // A sketch's levels span all steps.
  if (slice.extent.is_estimated && !evidence)
    return fail_unless_worse(variable.judgement, reason, {});
  fail_unless_worse(
      variable.judgement,
      fmt::format("at {}, {}",
                  place_text(slices.dimension, std::to_string(slices.start + first->slice)),
                  reason),
      evidence);
}

// That the limits on the norms let pass, in the slice where they are widest.
double greatest_single_error(std::span<const Bounds> envelope, const VariableResult& variable) {
  const bool by_slice = variable.slices && !is_for_whole(envelope);
  double greatest = 0;
  for (std::size_t i = 0; i < (by_slice ? envelope.size() : 1); ++i) {
    const Statistics& numbers = by_slice ? variable.slices->all[i] : variable.judgement.statistics;
    greatest = std::max(greatest,
                        envelope[i].norm_tol ? *envelope[i].norm_tol * numbers.norm_sum : HUGE_VAL);
  }
  return kMostUnderestimate * greatest;
}

}  // namespace

Extent extent_of(const Rule& rule, const Summary& summary) {
  const bool known = rule.config.tracks_range && summary.least_a <= summary.greatest_a;
  // Which of two zeros is the lesser depends on the order of the values.
  return {known ? Interval{summary.least_a + 0.0, summary.greatest_a + 0.0} : Interval(),
          rule.a.step, rule.a.dtype, rule.arithmetic,
          is_coordinate(rule) ? Role::coordinate : rule.a.role};
}

void attach_profiles(VariableResult& variable, std::vector<Profiles> profiles,
                     std::span<const Bounds> envelope) {
  const bool by_slice = variable.slices && !is_for_whole(envelope);
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    for (Profile& profile : profiles[i]) {
      profile.start = variable.start.empty() ? 0 : variable.start[profile.axis];
      profile.end += profile.start;
    }
    (by_slice ? variable.slices->all[i].extent : variable.extent).profiles = std::move(profiles[i]);
  }
}

void check_envelope(std::span<const Bounds> envelope, VariableResult& variable) {
  if (envelope.empty()) return;
  if (variable.unseen_error)
    variable.unseen_error =
        std::min(*variable.unseen_error, greatest_single_error(envelope, variable));
  if (variable.slices && !is_for_whole(envelope))
    return check_slices(envelope, variable, *variable.slices);
  const Statistics& numbers = variable.judgement.statistics;
  variable.bound_checks = {bound_check_of(envelope.front(), numbers, variable.extent)};
  if (!variable.bound_checks.front().is_outside()) return;
  auto [reason, evidence] =
      excess_of(envelope.front(), numbers, variable.extent, variable.dimensions);
  fail_unless_worse(variable.judgement, std::move(reason), evidence);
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
    throw Error(
        fmt::format("nothing is still tested in {}: wherever the trusted runs differ, their "
                    "spread has grown to the size of the field",
                    result.runs[i].path));
  }
}

}  // namespace repdiff
