#include "report/blocks.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"
#include "report/growth.h"
#include "report/histogram.h"
#include "report/phrases.h"
#include "report/printable.h"

namespace repdiff {
namespace {

constexpr std::size_t kIndent = 6;

}  // namespace

Cell status_cell(Verdict verdict) {
  const Ink passing = verdict == Verdict::identical ? Ink::faint : Ink::good;
  return {std::string(status_text(verdict)), verdict <= Verdict::close ? passing : Ink::bad};
}

std::vector<Cell> cells_of(const Entry& entry, bool with_file) {
  std::vector<Cell> cells = {status_cell(entry.verdict()),
                             {name_of(entry, with_file), entry.passed() ? Ink::plain : Ink::bold}};
  if (!entry.variable) return cells;
  const VariableResult& variable = *entry.variable;
  const Statistics& numbers = variable.judgement.statistics;
  if (!variable.dtype) return cells;
  cells.push_back({type_text(*variable.dtype, variable.step), Ink::faint});
  cells.push_back({shape_text(variable.shape), Ink::faint});
  if (!has_counts(variable)) return cells;
  cells.push_back({differ_text(numbers.differing + numbers.mismatched, numbers.count)});
  if (!has_numbers(variable)) return cells;
  for (const double number : {numbers.min_diff, numbers.max_diff, numbers.rel_diff})
    cells.push_back({scientific(number)});
  cells.push_back({digits_text(numbers)});
  cells.push_back({ulp_text(numbers.max_ulp)});
  cells.push_back({sparkline(numbers.ulp_histogram)});
  return cells;
}

void Blocks::paths(const std::string& a, const std::string& b) {
  page_.paragraph({"A  ", Ink::faint}, {a});
  page_.paragraph({"B  ", Ink::faint}, {b});
}

void Blocks::rows(const std::vector<Entry>& entries) {
  if (entries.empty()) return;
  const bool has_rules = std::ranges::any_of(
      entries, [](const Entry& entry) { return !entry.variable->policy_rule.empty(); });
  const std::vector<Column> columns = {
      {""},
      {.title = "variable", .may_overflow = true},
      {.title = "type", .dispensable = 3},
      {.title = "shape", .dispensable = 5},
      {.title = "differ", .right_aligned = true, .dispensable = 2},
      {"min-diff", true},
      {"max-diff", true},
      {"rel-diff", true},
      {.title = "digits", .right_aligned = true, .dispensable = 4},
      {.title = "max-ulp", .right_aligned = true, .dispensable = has_rules ? 1 : 0},
      {"histogram"},
      {has_rules ? "judged by" : ""}};
  std::vector<std::vector<Cell>> rows;
  for (const Entry& entry : entries) {
    std::vector<Cell>& cells = rows.emplace_back(cells_of(entry, with_files_));
    cells.resize(columns.size());
    cells.back() = {entry.variable->policy_rule, Ink::faint};
  }
  page_.gap();
  page_.table(columns, std::move(rows));
  if (std::ranges::any_of(entries, [](const Entry& entry) { return has_numbers(*entry.variable); }))
    page_.paragraph({}, {std::string(kSparklineLegend), Ink::faint});
}

void Blocks::growth(std::vector<Entry> entries, std::size_t in_full) {
  constexpr std::size_t kBars = 24;
  std::erase_if(entries, [](const Entry& entry) { return !growth_of(*entry.variable); });
  if (entries.empty()) return;
  std::vector<std::vector<Cell>> rows;
  for (const Entry& entry : entries) {
    const Slices& slices = *growth_of(*entry.variable);
    const auto at = [&](const std::optional<std::uint64_t>& index) {
      return Cell{index ? slice_text(slices, *index) : ""};
    };
    const std::vector<Bin> bins = bins_of(slices, kBars);
    rows.push_back({status_cell(entry.verdict()),
                    {name_of(entry, with_files_)},
                    {count_text(slices.all.size()), Ink::faint},
                    at(slices.first_differing),
                    at(slices.first_failing),
                    {scientific(std::ranges::max(bins, {}, &Bin::rel_diff).rel_diff)},
                    {growth_sparkline(bins)}});
  }
  page_.gap();
  page_.table({{""},
               {.title = "variable", .may_overflow = true},
               {.title = "slices", .right_aligned = true, .dispensable = 2},
               {"first differs", true},
               {"first fails", true},
               {.title = "peak", .right_aligned = true, .dispensable = 1},
               {"rel-diff by " + dimension_text(*growth_of(*entries.front().variable))}},
              std::move(rows));
  page_.paragraph({}, {"each row has its own logarithmic scale; ! marks a mismatch", Ink::faint});
  std::ranges::stable_sort(entries, is_worse);
  entries.resize(std::min(entries.size(), in_full));
  for (const Entry& entry : entries) bins(entry, *growth_of(*entry.variable));
}

void Blocks::bins(const Entry& entry, const Slices& slices) {
  const std::vector<Bin> bins = bins_of(slices, style_.verbose ? 50 : 12);
  const std::vector<double> heights = heights_of(bins);
  std::vector<std::vector<Cell>> rows;
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const Bin& bin = bins[i];
    rows.push_back({{},
                    {range_text(slices, bin)},
                    {differ_text(bin.differing + bin.mismatched, bin.count)},
                    {count_text(bin.failing), bin.failing > 0 ? Ink::bad : Ink::plain},
                    {scientific(bin.abs_diff)},
                    {scientific(bin.rel_diff)},
                    {ulp_text(bin.max_ulp)},
                    {bin.mismatched > 0 ? count_text(bin.mismatched) + " mismatched"
                                        : level_bar(heights[i])}});
  }
  page_.gap();
  page_.paragraph({name_of(entry, with_files_) + ": ", Ink::bold},
                  {count_text(slices.all.size(), "slice") +
                   (bins.size() < slices.all.size() ? ", in bins that keep their worst" : "")});
  page_.table({{" "},
               {dimension_text(slices), true},
               {.title = "differ", .right_aligned = true, .dispensable = 1},
               {"failing", true},
               {"|diff|", true},
               {"rel-diff", true},
               {.title = "max-ulp", .right_aligned = true, .dispensable = 2},
               {""}},
              std::move(rows));
}

void Blocks::heading(Verdict verdict, const Cell& text) {
  Cell status = status_cell(verdict);
  status.text.resize(kIndent, ' ');
  page_.gap();
  page_.paragraph(status, text);
}

void Blocks::indented(const std::string& text) {
  page_.paragraph({std::string(kIndent, ' ')}, {text});
}

void Blocks::explanation(const Entry& entry) {
  heading(entry.verdict(), {name_of(entry, with_files_), Ink::bold});
  for (const std::string& line : failure_lines(entry, style_.verbose)) indented(line);
}

void Blocks::names(const Cell& lead, const std::vector<std::string>& names, std::size_t lines) {
  if (names.empty()) return;
  std::size_t shown = 0;
  const std::size_t room = lines * style_.width;
  for (std::size_t used = lead.text.size() + 16; shown < names.size(); ++shown) {
    used += text_width(names[shown]) + 2;
    if (used > room && shown > 0 && !style_.verbose) break;
  }
  page_.paragraph(lead, {list_text(names, shown)});
}

void Blocks::unmatched(Standing standing, std::string_view noun,
                       const std::vector<std::string>& names) {
  if (names.empty()) return;
  const bool missing = standing == Standing::missing;
  heading(Verdict::different,
          {fmt::format("{} {} ({} tolerates that)", count_text(names.size(), noun),
                       missing ? "missing from B" : "only in B",
                       missing ? "--allow-missing" : "--allow-extra")});
  this->names({std::string(kIndent, ' ')}, names, with_files_ ? 2 : 4);
}

}  // namespace repdiff
