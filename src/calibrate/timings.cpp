#include "calibrate/timings.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <span>

#include "dataset/cells.h"
#include "formats/io/vocabulary.h"
#include "formats/text/tokens.h"
#include "model/numeral.h"
#include "model/text.h"

namespace repdiff {
namespace {

// These name a timing, even one that happens to be the same in two runs.
constexpr std::string_view kCertain =
    "wall_time wall_clock walltime wallclock cpu_time cputime cpu_seconds user_time system_time "
    "sys_time";
// These do if it differs by more than rounding.
constexpr std::string_view kLikely = "elapsed runtime run_time real_time took timer timing";
// In a log, so do these.
constexpr std::string_view kLikelyInLogs =
    "time duration cpu clock sec secs seconds msec ms usec overhead throughput performance grind "
    "fom flops mflops gflops tflops mop mops per_second sypd ns_day bandwidth memory rss mb gb";
constexpr std::string_view kUnits =
    "s sec secs second seconds ms msec us usec ns min kb mb gb kib mib gib mflops gflops it";
// Counts that describe how the run was started.
constexpr std::string_view kOfProcess =
    "pid process processes processors procs nproc nprocs threads ranks tasks cores nodes job";
constexpr std::string_view kOfResults =
    "residual error err norm drift imbalance mean_diff time_step timestep dt";

bool differs_grossly(const VariableResult& variable) {
  const Statistics& numbers = variable.judgement.statistics;
  // A model's own time may flip in its last digit here and there, but a clock never agrees.
  return numbers.max_rel > (numbers.compared > 2 ? 1e-2 : 1e-4) &&
         4 * numbers.differing >= numbers.compared;
}

// The first line of a log's variable, and what is printed there.
struct Printed {
  VariableResult* result;
  std::string cell;
  bool is_alone;
};

bool is_label(const Printed& number) {
  return number.result->dtype == DType::text && text::is_digit(text::byte_at(number.cell, 0));
}

// "0.0003" can come from a clock twice, but "0.000312877" cannot.
bool could_repeat(const Printed& number) {
  const auto precision = text::precision_of(text::numeral_of(number.cell));
  return precision && precision->digits <= 4;
}

bool has_unit(std::string_view line, const std::string& cell) {
  text::Tokens tokens;
  tokens.split(line);
  const auto own = std::ranges::find(tokens.fields, cell);
  if (own == tokens.fields.end()) return false;
  const std::string_view rest = line.substr(own->data() + own->size() - line.data());
  const std::string_view unit = rest.substr(std::min(rest.find_first_not_of(" (["), rest.size()));
  const std::string_view word = unit.substr(0, unit.find_first_of(" ,;)]/"));
  return std::ranges::count(split(kUnits, ' '), lower_case(std::string(word))) > 0;
}

bool heads_timings(std::string_view line) {
  return has_phrase(line, "profile profiler profiling timer timers timing timings performance") ||
         has_phrase(line, kCertain) ||
         (has_phrase(line, "time cpu wall elapsed") &&
          (has_phrase(line, "percent percentage calls count s sec seconds ms msec") ||
           line.find('%') != std::string_view::npos));
}

void mark_line(std::span<const Printed> numbers, std::string_view line, bool is_under_heading) {
  for (const Printed& number : numbers) {
    VariableResult& variable = *number.result;
    if (is_label(number)) {
      // The date beside a time of day will differ tomorrow.
      variable.is_timing = std::ranges::any_of(numbers, [](const Printed& other) {
        return is_label(other) && other.result->judgement.statistics.differing > 0;
      });
    } else if (is_under_heading && number.is_alone) {
      variable.is_timing |= differs_grossly(variable) || could_repeat(number);
    } else if (differs_grossly(variable) && !has_phrase(variable.name, kOfResults)) {
      variable.is_timing |=
          has_phrase(variable.name, kLikelyInLogs) || has_unit(line, number.cell) ||
          (is_integer(variable.dtype.value_or(DType::f64)) && has_phrase(line, kOfProcess));
    }
  }
}

std::uint64_t first_line_of(const Variable& variable) {
  const std::string place = variable.locate(0);
  std::uint64_t line = 0;
  std::from_chars(place.data() + place.rfind(' ') + 1, place.data() + place.size(), line);
  return line;
}

void mark_log(const Pair& pair, FileResult& result) {
  std::map<std::uint64_t, std::vector<Printed>> by_line;
  for (std::size_t i = 0; i < pair.series.size(); ++i) {
    const Variable* variable = pair.series[i].matches.front()->a;
    if (!result.variables[i].measured || !variable->locate || is_words(*variable) ||
        element_count(variable->shape) == 0)
      continue;
    by_line[first_line_of(*variable)].push_back({&result.variables[i],
                                                 cell_at({pair.a->label, *variable}, 0),
                                                 element_count(variable->shape) == 1});
  }
  const NextLine next = pair.a->open_lines();
  text::Tokens tokens;
  // A heading holds from a line without numbers to the next such line, or a blank one below some.
  bool is_under_heading = false;
  bool has_rows = false;
  for (auto line = next(); line && !by_line.empty(); line = next()) {
    tokens.split(line->first);
    if (tokens.fields.empty() && (tokens.has_letters || (has_rows && tokens.pattern.empty())))
      is_under_heading = heads_timings(line->first) || (is_under_heading && !has_rows);
    has_rows = !tokens.fields.empty() || (has_rows && !tokens.has_letters);
    if (const auto own = by_line.extract(line->second))
      mark_line(own.mapped(), line->first, is_under_heading);
  }
}

}  // namespace

void mark_timings(const Pair& pair, FileResult& result) {
  bool is_in_doubt = false;
  for (VariableResult& variable : result.variables) {
    const Statistics& numbers = variable.judgement.statistics;
    if (!variable.measured || (numbers.differing == 0 && !result.is_text)) continue;
    variable.is_timing = has_phrase(variable.name, kCertain) ||
                         (differs_grossly(variable) && has_phrase(variable.name, kLikely));
    is_in_doubt |=
        variable.dtype == DType::text ? numbers.differing > 0 : differs_grossly(variable);
  }
  if (is_in_doubt && pair.a->open_lines && !result.variables.empty()) mark_log(pair, result);
}

bool may_be_timing(const VariableResult& variable) {
  const Interval& values = variable.extent.values;
  // A smaller number is more likely a residual, which threads may sum in any order.
  return differs_grossly(variable) && values.least >= 0 && values.greatest >= 1e-5 &&
         is_float(variable.extent.dtype) && !has_phrase(variable.name, kOfResults);
}

}  // namespace repdiff
