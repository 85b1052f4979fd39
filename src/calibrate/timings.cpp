#include "calibrate/timings.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <span>

#include "calibrate/lines.h"
#include "dataset/cells.h"
#include "formats/io/vocabulary.h"
#include "formats/text/line_filter.h"
#include "formats/text/tokens.h"
#include "model/numeral.h"
#include "model/text.h"

namespace repdiff {
namespace {

// In a log these name a timing, even one that happens to be the same in two runs.
constexpr std::string_view kCertain =
    "wall_time wall_clock walltime wallclock cpu_time cputime cpu_seconds clock_time";
// These do in any file, if it differs by more than rounding.
constexpr std::string_view kLikely =
    "elapsed runtime run_time real_time user_time system_time sys_time took timer timing";
// In a log, so do these.
constexpr std::string_view kLikelyInLogs =
    "time duration cpu clock sec secs seconds msec usec overhead throughput performance grind fom "
    "flops mflops "
    "gflops tflops mop mops per_second sypd ns_day bandwidth memory rss";
// As they are spelt, since mb are millibars.
constexpr std::string_view kUnits =
    "s sec secs second seconds ms msec us usec minutes elapsed it kB KB MB GB KiB MiB GiB";
// Counts that describe how the run was started.
constexpr std::string_view kOfProcess =
    "pid process processes processors procs nproc nprocs threads ranks tasks cores nodes job";
constexpr std::string_view kOfResults =
    "residual error err norm drift imbalance mean_diff time_step timestep dt";

bool differs_grossly(const VariableResult& variable) {
  const Statistics& numbers = variable.judgement.statistics;
  // A model's own time may flip in its last digit here and there, but a clock never agrees.
  return numbers.max_rel > (numbers.compared > 2 ? 1e-2 : 1e-3) &&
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

// Where the cell stands in its line; npos if it is no field of that.
std::size_t column_of(std::string_view line, const std::string& cell) {
  text::Tokens tokens;
  tokens.split(line);
  const auto own = std::ranges::find(tokens.fields, cell);
  return own == tokens.fields.end() ? line.npos : own->data() - line.data();
}

bool has_unit(std::string_view line, const std::string& cell) {
  const std::size_t column = column_of(line, cell);
  if (column == line.npos) return false;
  const std::string_view rest = line.substr(column + cell.size());
  const std::string_view unit = rest.substr(std::min(rest.find_first_not_of(" (["), rest.size()));
  const std::string_view word = unit.substr(0, unit.find_first_of(" ,;)]/"));
  return std::ranges::count(split(kUnits, ' '), word) > 0;
}

bool heads_timings(std::string_view line) {
  return has_phrase(line, "profiler profiling timer timers timing timings") ||
         has_phrase(line, kCertain) ||
         (has_phrase(line, "time cpu wall elapsed") &&
          (has_phrase(line, "percent percentage calls count s sec seconds ms msec") ||
           line.find('%') != std::string_view::npos));
}

bool is_in_brackets(std::string_view line, const std::string& cell) {
  const std::size_t column = column_of(line, cell);
  const std::string_view before = line.substr(0, column == line.npos ? 0 : column);
  return before.substr(0, before.find_last_not_of(' ') + 1).ends_with('(');
}

// Only alone does "wall" mean the clock; "wall shear" and "T wall" are results.
bool is_labelled_wall(std::string_view name) {
  const std::size_t heading = name.rfind(": ");
  if (heading != name.npos) name.remove_prefix(heading + 2);
  return lower_case(std::string(name.substr(0, name.find(" (")))) == "wall";
}

bool looks_like_timing(const Printed& number, std::string_view line, bool follows_timing) {
  const VariableResult& variable = *number.result;
  if (has_unit(line, number.cell) && has_phrase(line, "wall cpu")) return true;
  if (!differs_grossly(variable) || has_phrase(variable.name, kOfResults)) return false;
  return has_phrase(variable.name, kLikelyInLogs) || is_labelled_wall(variable.name) ||
         has_unit(line, number.cell) || (follows_timing && is_in_brackets(line, number.cell)) ||
         (is_integer(variable.dtype.value_or(DType::f64)) && has_phrase(line, kOfProcess));
}

void mark_line(std::span<const Printed> numbers, std::string_view line) {
  const bool has_varying_label = std::ranges::any_of(numbers, [](const Printed& number) {
    return is_label(number) && number.result->judgement.statistics.differing > 0;
  });
  bool follows_timing = false;
  for (const Printed& number : numbers) {
    VariableResult& variable = *number.result;
    if (is_label(number)) {
      // The date beside a time of day will differ tomorrow.
      const bool is_date = std::ranges::count(number.cell, '-') == 2;
      variable.is_timing |=
          variable.judgement.statistics.differing > 0 || (is_date && has_varying_label);
    } else {
      variable.is_timing |= looks_like_timing(number, line, follows_timing);
      follows_timing = variable.is_timing;
    }
  }
}

// The rows below a heading that speaks of timings. A short number that did not move is taken for
// one only from the first row that has a timing to the last.
void mark_table(std::vector<std::vector<Printed>>& rows) {
  const auto moves = [](const std::vector<Printed>& row) {
    return std::ranges::any_of(row,
                               [](const Printed& own) { return differs_grossly(*own.result); });
  };
  while (!rows.empty() && !moves(rows.back())) rows.pop_back();
  for (auto row = std::ranges::find_if(rows, moves); row != rows.end(); ++row) {
    for (const Printed& number : *row) {
      number.result->is_timing |= number.is_alone && !has_phrase(number.result->name, kOfResults) &&
                                  (differs_grossly(*number.result) || could_repeat(number));
    }
  }
  rows.clear();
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
  std::vector<std::vector<Printed>> table;
  for (auto line = next(); line && !by_line.empty(); line = next()) {
    tokens.split(line->first);
    if (tokens.fields.empty() && (tokens.has_letters || (has_rows && tokens.pattern.empty()))) {
      mark_table(table);
      is_under_heading = heads_timings(line->first) || (is_under_heading && !has_rows);
    }
    has_rows = !tokens.fields.empty() || (has_rows && !tokens.has_letters);
    const auto own = by_line.extract(line->second);
    if (!own) continue;
    mark_line(own.mapped(), line->first);
    if (is_under_heading) table.push_back(own.mapped());
  }
  mark_table(table);
}

bool lies_on_lines(const Variable* variable) {
  return variable != nullptr && variable->locate && !is_words(*variable) &&
         element_count(variable->shape) > 0;
}

// The first line of each series of a log; empty for one that lies on none.
std::vector<std::string> first_lines(const Pair& pair, const Dataset& log,
                                     const Variable* Match::*side) {
  std::multimap<std::uint64_t, std::size_t> wanted;
  for (std::size_t i = 0; i < pair.series.size(); ++i) {
    const Variable* variable = pair.series[i].matches.front()->*side;
    if (lies_on_lines(variable)) wanted.emplace(first_line_of(*variable), i);
  }
  std::vector<std::string> lines(pair.series.size());
  const NextLine next = log.open_lines();
  for (auto line = next(); line && !wanted.empty(); line = next()) {
    while (const auto own = wanted.extract(line->second)) lines[own.mapped()] = line->first;
  }
  return lines;
}

}  // namespace

std::vector<std::string> timing_lines(const Pair& pair, const FileResult& result,
                                      std::span<const std::size_t> timings) {
  // More than a person would review.
  constexpr std::size_t kMostTimings = 200;
  std::vector<std::string> expressions(timings.size());
  if (timings.empty() || timings.size() > kMostTimings || !pair.a->open_lines ||
      !pair.b->open_lines)
    return expressions;
  // The lines of a series all have the words of its first.
  const std::vector<std::string> of_a = first_lines(pair, *pair.a, &Match::a);
  const std::vector<std::string> of_b = first_lines(pair, *pair.b, &Match::b);
  for (std::size_t n = 0; n < timings.size(); ++n) {
    ReadOptions options;
    options.ignore_lines = {expression_like(of_a[timings[n]])};
    if (options.ignore_lines.front().empty()) continue;
    const text::LineFilter filter(options);
    bool is_safe = filter.drops(of_a[timings[n]]) && filter.drops(of_b[timings[n]]);
    for (std::size_t i = 0; i < pair.series.size() && is_safe; ++i)
      is_safe = result.variables[i].is_timing || !(filter.drops(of_a[i]) || filter.drops(of_b[i]));
    if (is_safe) expressions[n] = options.ignore_lines.front();
  }
  join_expressions(expressions);
  return expressions;
}

void mark_timings(const Pair& pair, FileResult& result) {
  bool is_in_doubt = false;
  for (VariableResult& variable : result.variables) {
    const Statistics& numbers = variable.judgement.statistics;
    if (!variable.measured || (numbers.differing == 0 && !result.is_text)) continue;
    variable.is_timing =
        differs_grossly(variable)
            ? has_phrase(variable.name, kCertain) || has_phrase(variable.name, kLikely)
            : result.is_text && has_phrase(variable.name, kCertain);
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
