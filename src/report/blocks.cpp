#include "report/blocks.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "model/text.h"
#include "report/advice.h"
#include "report/growth.h"
#include "report/histogram.h"
#include "report/layer_section.h"
#include "report/phrases.h"
#include "report/printable.h"

namespace repdiff {
namespace {

constexpr std::size_t kIndent = 6;

// What passes only because it is no longer tested must not look like agreement.
Cell status_of_row(const Entry& entry) {
  if (!entry.variable || entry.verdict() != Verdict::close || !is_untested(*entry.variable))
    return status_cell(entry.verdict());
  const auto is_tested = [](const BoundCheck& check) { return check.bounds.tested; };
  return {std::ranges::any_of(entry.variable->bound_checks, is_tested) ? "partly" : "untested"};
}

void write_bins(Page& page, const std::string& name, const VariableResult& variable) {
  const Slices& slices = *growth_of(variable);
  const std::vector<Bin> bins = bins_of(slices, page.style().verbose ? 50 : 12);
  const std::vector<double> heights = heights_of(bins);
  std::vector<std::vector<Cell>> rows;
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const Bin& bin = bins[i];
    rows.push_back({{},
                    {range_text(slices, bin)},
                    {differ_text(bin.differing + bin.mismatched, bin.count)},
                    {bin.failing == 0 && is_untested(variable, bin.last) ? "untested"
                                                                         : count_text(bin.failing),
                     bin.failing > 0 ? TextStyle::bad : TextStyle::plain},
                    {scientific(bin.abs_diff)},
                    {scientific(bin.rel_diff)},
                    {ulp_text(bin.max_ulp)},
                    {bin.mismatched > 0 ? count_text(bin.mismatched) + " mismatched"
                                        : horizontal_bar(heights[i])}});
  }
  page.gap();
  page.paragraph({name + ": ", TextStyle::bold},
                 {count_text(slices.all.size(), "slice") +
                  (bins.size() < slices.all.size() ? ", in bins that keep their worst" : "")});
  page.table({{" "},
              {dimension_text(slices), true},
              {.title = "differ", .right_aligned = true, .drop_order = 1},
              {"failing", true},
              {"|diff|", true},
              {"rel-diff", true},
              {.title = "max-ulp", .right_aligned = true, .drop_order = 2},
              {""}},
             std::move(rows));
}

void write_suggestion(Page& page, const Suggestion& suggestion) {
  if (!suggestion.sentence.empty())
    page.paragraph({std::string(kIndent, ' ')}, {suggestion.sentence});
  for (const std::string& line : suggestion.to_paste) page.verbatim(kIndent + 2, line);
}

// Equal for failures that are alike.
std::string likeness_of(const Diagnosis& diagnosis) {
  const Symptom symptom = diagnosis.symptom;
  // These texts differ only in detail.
  if (symptom == Symptom::growth) return "growth";
  return symptom == Symptom::bits ? diagnosis.text.substr(0, diagnosis.text.find('['))
                                  : diagnosis.text;
}

}  // namespace

Cell status_cell(Verdict verdict) {
  const TextStyle passing = verdict == Verdict::identical ? TextStyle::faint : TextStyle::good;
  return {std::string(status_text(verdict)), verdict <= Verdict::close ? passing : TextStyle::bad};
}

std::vector<Cell> cells_of(const Entry& entry, bool with_file) {
  std::vector<Cell> cells = {
      status_of_row(entry),
      {name_of(entry, with_file), entry.passed() ? TextStyle::plain : TextStyle::bold}};
  if (!entry.variable) return cells;
  const VariableResult& variable = *entry.variable;
  const Statistics& numbers = variable.judgement.statistics;
  if (!variable.dtype) return cells;
  cells.push_back({types_text(variable), TextStyle::faint});
  cells.push_back({shape_text(variable.shape), TextStyle::faint});
  if (has_estimates(variable)) {
    cells.resize(cells.size() + 3);
    cells.push_back({"~" + scientific(numbers.rel_diff)});
  }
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

void write_paths(Page& page, const std::string& a, const std::string& b) {
  page.paragraph({"A  ", TextStyle::faint}, {a});
  page.paragraph({"B  ", TextStyle::faint}, {b});
}

void write_rows(Page& page, const std::vector<Entry>& entries, bool with_files) {
  if (entries.empty()) return;
  const bool has_rules = std::ranges::any_of(
      entries, [](const Entry& entry) { return !entry.variable->policy_rule.empty(); });
  // Most layers have values near zero, whose ULPs say nothing, and their scales vary widely.
  const bool are_layers = !with_files && has_many_layers(*entries.front().file);
  constexpr std::size_t kScaleColumn = 4;
  const auto any = [&](auto holds) {
    return std::ranges::any_of(entries, [&](const Entry& entry) { return holds(*entry.variable); });
  };
  const bool has_sketches = any(has_estimates);
  const int ulp_drop_order = are_layers ? 6 : static_cast<int>(has_rules);
  std::vector<Column> columns = {
      {""},
      {.title = "variable", .may_overflow = true},
      {.title = "type", .drop_order = 3},
      {.title = "shape", .drop_order = 5},
      {are_layers ? "scale" : "", true},
      {.title = "differ", .right_aligned = true, .drop_order = 2},
      {"min-diff", true},
      {"max-diff", true},
      {"rel-diff", true},
      {.title = "digits", .right_aligned = true, .drop_order = 4},
      {.title = "max-ulp", .right_aligned = true, .drop_order = ulp_drop_order},
      {"histogram"},
      {has_sketches ? "rms-diff" : "", true},
      {has_sketches ? "unseen" : "", true},
      {has_rules ? "judged by" : ""}};
  std::vector<std::vector<Cell>> rows;
  for (const Entry& entry : entries) {
    std::vector<Cell>& cells = rows.emplace_back(cells_of(entry, with_files));
    cells.resize(columns.size() - 1);
    const bool has_scale = are_layers && has_rel_diff(*entry.variable);
    cells.insert(
        cells.begin() + kScaleColumn,
        {has_scale ? fmt::format("{:.1e}", typical_size(entry.variable->judgement.statistics))
                   : ""});
    if (has_estimates(*entry.variable)) {
      cells.end()[-3] = {"~" + scientific(entry.variable->judgement.statistics.rms_diff)};
      cells.end()[-2] = {fmt::format("{:.1e}", *entry.variable->unseen_error), TextStyle::faint};
    }
    cells.back() = {entry.variable->policy_rule, TextStyle::faint};
  }
  for (std::size_t i = 0; has_sketches && i < columns.size(); ++i) {
    if (std::ranges::all_of(rows, [&](const auto& cells) { return cells[i].text.empty(); }))
      columns[i].title.clear();
  }
  page.gap();
  page.table(columns, std::move(rows));
  if (has_sketches)
    page.paragraph(
        {},
        {"~ is estimated from a fingerprint; an error of the size `unseen` in one value could pass",
         TextStyle::faint});
  if (any(has_numbers)) page.paragraph({}, {std::string(kSparklineLegend), TextStyle::faint});
}

void write_growth(Page& page, std::vector<Entry> entries, std::size_t in_full, bool with_files) {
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
    rows.push_back({status_of_row(entry),
                    {name_of(entry, with_files)},
                    {count_text(slices.all.size()), TextStyle::faint},
                    at(slices.first_differing),
                    at(slices.first_failing),
                    {scientific(std::ranges::max(bins, {}, &Bin::rel_diff).rel_diff)},
                    {growth_sparkline(bins)}});
  }
  page.gap();
  page.table({{""},
              {.title = "variable", .may_overflow = true},
              {.title = "slices", .right_aligned = true, .drop_order = 2},
              {"first differs", true},
              {"first fails", true},
              {.title = "peak", .right_aligned = true, .drop_order = 1},
              {"rel-diff by " + dimension_text(*growth_of(*entries.front().variable))}},
             std::move(rows));
  page.paragraph({},
                 {"each row has its own logarithmic scale; ! marks a mismatch", TextStyle::faint});
  std::erase_if(entries, [](const Entry& entry) { return has_estimates(*entry.variable); });
  std::ranges::stable_sort(entries, is_worse);
  entries.resize(std::min(entries.size(), in_full));
  for (const Entry& entry : entries) write_bins(page, name_of(entry, with_files), *entry.variable);
}

void write_heading(Page& page, Verdict verdict, const Cell& text) {
  Cell status = status_cell(verdict);
  status.text.resize(kIndent, ' ');
  page.gap();
  page.paragraph(status, text);
}

void write_explanation(Page& page, std::span<const Entry> entries, bool with_files,
                       const std::string& others) {
  const Entry& entry = entries.front();
  const std::string indent(kIndent, ' ');
  write_heading(page, entry.verdict(), {name_of(entry, with_files), TextStyle::bold});
  for (const std::string& line : cause_lines(entry, page.style().verbose))
    page.paragraph({indent}, {line});
  if (is_in_doubt(entry) && page.is_new("doubt"))
    write_suggestion(page, settlement_for(*entry.file));
  write_suggestion(page, advice_for(entries));
  std::vector<std::string> names;
  for (const Entry& other : entries.subspan(1)) names.push_back(name_of(other, false));
  write_names(page, {indent + others}, names, 2);
}

std::vector<std::vector<Entry>> like_failures(std::span<const Entry> failed) {
  // Without a symptom, the first few may be unlike.
  constexpr std::size_t kMostWithout = 3;
  std::vector<std::vector<Entry>> groups;
  std::map<std::string, std::size_t> group_of;
  std::size_t without = 0;
  for (const Entry& entry : failed) {
    std::size_t group = groups.size();
    if (const Diagnosis* diagnosis = diagnosis_of(entry)) {
      if (diagnosis->symptom != Symptom::none || ++without >= kMostWithout)
        group = group_of.try_emplace(likeness_of(*diagnosis), group).first->second;
    }
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(entry);
  }
  return groups;
}

void write_names(Page& page, const Cell& lead, const std::vector<std::string>& names,
                 std::size_t lines) {
  if (names.empty()) return;
  std::size_t shown = 0;
  const std::size_t room = lines * page.style().width;
  for (std::size_t used = lead.text.size() + 16; shown < names.size(); ++shown) {
    used += text_width(names[shown]) + 2;
    if (used > room && shown > 0 && !page.style().verbose) break;
  }
  page.paragraph(lead, {list_text(names, shown)});
}

void write_unmatched(Page& page, std::span<const Entry> entries) {
  for (const auto& [status, where] :
       {std::pair(Status::missing, "missing from B (--allow-missing tolerates that)"),
        std::pair(Status::extra, "only in B (--allow-extra tolerates that)")}) {
    std::vector<std::string> names;
    std::string options;
    for (const Entry& entry : entries) {
      if (entry.status() != status) continue;
      names.push_back(name_of(entry, false));
      if (entry.variable != nullptr) options += entry.variable->exclusion;
    }
    if (names.empty()) continue;
    const bool are_files = entries.front().variable == nullptr;
    write_heading(page, Verdict::different,
                  {count_text(names.size(), are_files ? "file" : "variable") + " " + where});
    write_names(page, {std::string(kIndent, ' ')}, names, are_files ? 2 : 4);
    if (!options.empty() && names.size() <= 4)
      page.paragraph({std::string(kIndent, ' ')}, {"if that is harmless, add" + options});
  }
}

}  // namespace repdiff
