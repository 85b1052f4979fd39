#include "driver/advice.h"

#include <algorithm>
#include <filesystem>

#include "calibrate/lines.h"
#include "calibrate/timings.h"
#include "dataset/cells.h"
#include "dataset/metadata.h"
#include "engine/diagnosis.h"

namespace repdiff {
namespace {

// The one limit that allows least besides this difference. None if it would allow a tenth of a
// value.
Tolerance fitting_limit(const VariableResult& variable, const Tolerance& given) {
  constexpr double kLoosest = 0.1;
  constexpr std::uint64_t kFewUlps = 16;
  const Tolerance& passing = variable.judgement.would_pass;
  const Statistics& numbers = variable.judgement.statistics;
  if (passing.is_auto()) return {};
  Tolerance limit{.norm_tol = passing.norm_tol ? passing.norm_tol : given.norm_tol};
  if (passing.norm_tol > kLoosest / 2) return {};
  if (!passing.limits_values()) {
    // A rule gives all of a variable's limits, so it repeats those that held.
    return {given.atol, given.rtol, given.ulps, limit.norm_tol};
  }
  const double of_typical = passing.atol.value_or(HUGE_VAL) / typical_size(numbers);
  if (passing.ulps && *passing.ulps <= kFewUlps && is_float(variable.dtype.value()) &&
      numbers.max_rel <= kLoosest) {
    limit.ulps = passing.ulps;
  } else if (passing.rtol && *passing.rtol <= std::min(kLoosest, 4 * of_typical)) {
    limit.rtol = passing.rtol;
  } else if (of_typical <= kLoosest && !fails_for_small_values(variable)) {
    limit.atol = passing.atol;
  }
  return limit.limits_values() ? limit : Tolerance();
}

std::string file_pattern(const Scope& scope) {
  if (scope.in_directory) return literal_pattern(scope.file);
  if (scope.file == "-" || scope.file.starts_with("/dev/fd/") || scope.file == "/dev/stdin" ||
      scope.file.starts_with("/proc/"))
    return {};
  return literal_pattern(std::filesystem::path(scope.file).filename().string());
}

// An ID may be a checksum of the results, and a column of dates is the model's own.
bool is_date(const VariableResult& variable) {
  const std::optional<Place>& place = variable.judgement.evidence;
  const auto is_separator = [](char letter) {
    return letter == ':' || letter == '-' || letter == '/';
  };
  return place && element_count(variable.shape) <= 2 &&
         (place->a.exact.find(':') != std::string::npos ||
          std::ranges::count_if(place->a.exact, is_separator) == 2);
}

Diagnosis no_result(bool is_a_date, std::vector<std::string> lines) {
  Diagnosis found{
      is_a_date ? Symptom::date : Symptom::timing,
      is_a_date ? "this looks like a date or a time of day" : "this looks like a timing"};
  found.advice.excludes = lines.empty();
  found.advice.ignore_lines = std::move(lines);
  return found;
}

void find_timings(const Pair& pair, const FileResult& result,
                  std::vector<std::optional<Diagnosis>>& found) {
  std::vector<std::size_t> timings;
  for (std::size_t i = 0; i < pair.series.size(); ++i) {
    const VariableResult& variable = result.variables[i];
    const Match& match = *pair.series[i].matches.front();
    if (variable.judgement.verdict != Verdict::different) continue;
    if (variable.is_timing && (variable.dtype != DType::text || is_date(variable))) {
      timings.push_back(i);
    } else if (match.is_readable() && is_words(*match.a) && pair.a->open_lines &&
               pair.b->open_lines) {
      if (std::vector<std::string> lines = date_lines(*pair.a, *pair.b); !lines.empty())
        found[i] = no_result(true, std::move(lines));
    }
  }
  const std::vector<std::string> expressions = timing_lines(pair, result, timings);
  for (std::size_t n = 0; n < timings.size(); ++n) {
    found[timings[n]] = no_result(
        result.variables[timings[n]].dtype == DType::text,
        expressions[n].empty() ? std::vector<std::string>() : std::vector{expressions[n]});
  }
}

void advise(Diagnosis& diagnosis, const Series& series, const VariableResult& variable,
            const Scope& scope, bool is_alone) {
  Advice& advice = diagnosis.advice;
  advice.file = file_pattern(scope);
  advice.variable = series.labels.empty() ? literal_pattern(variable.name) : series.name;
  if (advice.excludes || !advice.ignore_lines.empty()) {
    // Another file may have a result of that name.
    advice.as_options = !advice.excludes || !scope.in_directory;
    return;
  }
  const Settings& settings = scope.settings;
  const Match& match = *series.matches.front();
  const Criteria given = scope.resolve(*match.named).criteria;
  const bool is_default = given.tolerance.is_auto() && variable.policy_rule.empty();
  // No trusted run loosens a coordinate, for which no limit would pass either.
  diagnosis.is_in_doubt &= is_default && !variable.judgement.would_pass.is_auto();
  // Limits that were learnt are better learnt again than overruled.
  if (diagnosis.is_gross || !variable.bound_checks.empty()) return;
  advice.limit = fitting_limit(variable, given.tolerance);
  advice.as_options =
      is_alone && variable.policy_rule.empty() && settings.noise.empty() && !given.tolerance.exact;
}

}  // namespace

void add_diagnoses(const Pair& pair, FileResult& result, const Scope& scope) try {
  if (result.verdict != Verdict::different || pair.untyped || scope.settings.is_calibrating) return;
  if (!scope.settings.wants_extents) mark_timings(pair, result);
  std::vector<std::optional<Diagnosis>> found = diagnose(pair, result, scope);
  find_timings(pair, result, found);
  const auto is_numeric = [](const VariableResult& variable) {
    return variable.dtype != DType::text;
  };
  const bool is_alone =
      !scope.in_directory && std::ranges::count_if(result.variables, is_numeric) == 1;
  for (std::size_t i = 0; i < found.size(); ++i) {
    std::optional<Diagnosis>& own = found[i];
    if (!own) continue;
    advise(*own, pair.series[i], result.variables[i], scope, is_alone);
    result.variables[i].diagnosis = std::make_shared<const Diagnosis>(std::move(*own));
  }
} catch (const std::exception&) {
  // The verdict stands without a diagnosis.
  return;
}

}  // namespace repdiff
