// The default report: a row for each variable that is not identical, then each failure explained,
// and the verdict last, where the end of a log shows it.
#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"
#include "report/histogram.h"
#include "report/phrases.h"
#include "report/printable.h"

namespace repdiff {
namespace {

using Variables = std::vector<const VariableResult*>;

template <class Predicate>
Variables those(const FileResult& file, Predicate predicate) {
  Variables chosen;
  for (const VariableResult& variable : file.variables) {
    if (predicate(variable)) chosen.push_back(&variable);
  }
  return chosen;
}

Cell status_cell(Verdict verdict) {
  switch (verdict) {
    case Verdict::identical:
      return {"same", Ink::faint};
    case Verdict::close:
      return {"ok", Ink::good};
    case Verdict::different:
      return {"FAIL", Ink::bad};
    default:
      return {"ERROR", Ink::bad};
  }
}

bool has_numbers(const VariableResult& variable) {
  return variable.measured && variable.dtype != DType::text &&
         variable.judgement.verdict != Verdict::identical &&
         variable.judgement.statistics.compared > 0;
}

std::string scientific(double number) { return number == 0 ? "0" : fmt::format("{:.2e}", number); }

std::vector<Cell> row_of(const VariableResult& variable) {
  const Judgement& judgement = variable.judgement;
  const Statistics& numbers = judgement.statistics;
  std::vector<Cell> cells = {status_cell(judgement.verdict),
                             {variable.name, judgement.passed() ? Ink::plain : Ink::bold}};
  if (!variable.dtype) return cells;
  cells.push_back({type_text(*variable.dtype, variable.step), Ink::faint});
  cells.push_back({shape_text(variable.shape), Ink::faint});
  if (!variable.measured || judgement.verdict == Verdict::identical) return cells;
  const std::uint64_t unlike = numbers.differing + numbers.mismatched;
  cells.push_back({unlike < 10 && unlike < numbers.count ? std::to_string(unlike)
                                                         : share_text(unlike, numbers.count)});
  if (!has_numbers(variable)) return cells;
  for (const double number : {numbers.min_diff, numbers.max_diff, numbers.rel_diff})
    cells.push_back({scientific(number)});
  cells.push_back({numbers.max_ulp < 10'000'000
                       ? std::to_string(numbers.max_ulp)
                       : fmt::format("{:.1e}", static_cast<double>(numbers.max_ulp))});
  cells.push_back({sparkline(numbers.ulp_histogram)});
  return cells;
}

class FileSection {
 public:
  FileSection(Page& page, const FileResult& file, const Style& style)
      : page_(page), file_(file), style_(style) {}

  void write() {
    page_.paragraph({"A  ", Ink::faint}, {file_.a});
    page_.paragraph({"B  ", Ink::faint}, {file_.b});
    write_rows();
    page_.gap();
    write_folded();
    for (const std::string& note : file_.notes) page_.paragraph({"note: ", Ink::faint}, {note});
    if (style_.full_histograms || style_.verbose) write_details();
    write_failures();
    page_.gap();
  }

 private:
  void write_rows() {
    const Variables shown = those(file_, [&](const VariableResult& variable) {
      return variable.presence == Presence::both &&
             (style_.verbose || variable.judgement.verdict != Verdict::identical);
    });
    if (shown.empty()) return;
    std::vector<std::vector<Cell>> rows;
    for (const VariableResult* variable : shown) rows.push_back(row_of(*variable));
    page_.gap();
    page_.table({{""},
                 {.title = "variable", .may_overflow = true},
                 {.title = "type", .dispensable = 2},
                 {.title = "shape", .dispensable = 3},
                 {.title = "differ", .right_aligned = true, .dispensable = 1},
                 {"min-diff", true},
                 {"max-diff", true},
                 {"rel-diff", true},
                 {"max-ulp", true},
                 {"histogram"}},
                std::move(rows));
    if (std::ranges::any_of(file_.variables, has_numbers))
      page_.paragraph({}, {std::string(kSparklineLegend), Ink::faint});
  }

  // As many names as one line holds, or all if `verbose`.
  void write_names(const Cell& lead, const std::vector<std::string>& names, std::size_t lines = 1) {
    if (names.empty()) return;
    std::size_t shown = 0;
    const std::size_t room = lines * style_.width;
    for (std::size_t used = lead.text.size() + 16; shown < names.size(); ++shown) {
      used += text_width(names[shown]) + 2;
      if (used > room && shown > 0 && !style_.verbose) break;
    }
    page_.paragraph(lead, {list_text(names, shown)});
  }

  void write_folded() {
    std::vector<std::string> identical;
    std::vector<std::string> excused;
    for (const VariableResult& variable : file_.variables) {
      const Judgement& judgement = variable.judgement;
      if (judgement.verdict == Verdict::identical && !style_.verbose)
        identical.push_back(variable.name);
      if (judgement.passed() && judgement.statistics.excused > 0) {
        excused.push_back(
            fmt::format("{} in {}", count_text(judgement.statistics.excused), variable.name));
      }
    }
    write_names({count_text(identical.size()) + " identical: ", Ink::faint}, identical);
    write_names({"values excused as near zero: ", Ink::faint}, excused);
  }

  void write_details() {
    for (const VariableResult* variable : those(file_, has_numbers)) {
      const Statistics& numbers = variable->judgement.statistics;
      if (numbers.differing == 0) continue;
      page_.gap();
      page_.paragraph(
          {variable->name + ": ", Ink::bold},
          {fmt::format("{} of {} differ; mean-diff {}, rms-diff {}, max-rel {}",
                       count_text(numbers.differing), count_text(numbers.compared, "value"),
                       scientific(numbers.mean_diff), scientific(numbers.rms_diff),
                       scientific(numbers.max_rel))});
      page_.paragraph({"   "}, {"worst " + place_text(*variable, *numbers.worst, style_.verbose)});
      if (style_.full_histograms)
        draw_histogram(page_, numbers.ulp_histogram, variable->step > 0 ? "steps" : "ULPs");
    }
  }

  void write_unmatched(Presence presence, std::string_view where, std::string_view option) {
    std::vector<std::string> names;
    for (const VariableResult& variable : file_.variables) {
      if (variable.presence == presence) names.push_back(variable.name);
    }
    if (names.empty()) return;
    page_.gap();
    page_.paragraph({"FAIL  ", Ink::bad},
                    {fmt::format("{} {} ({} tolerates that)", count_text(names.size(), "variable"),
                                 where, option)});
    write_names({"      "}, names, 4);
  }

  void write_failures() {
    constexpr std::size_t kMostExplained = 20;
    Variables failed = those(file_, [](const VariableResult& v) {
      return v.presence == Presence::both && !v.judgement.passed();
    });
    std::ranges::stable_partition(
        failed, [](const VariableResult* v) { return v->judgement.verdict == Verdict::error; });
    const std::size_t explained =
        style_.verbose ? failed.size() : std::min(failed.size(), kMostExplained);
    for (std::size_t i = 0; i < explained; ++i) {
      page_.gap();
      const Cell status = status_cell(failed[i]->judgement.verdict);
      page_.paragraph({fmt::format("{:<6}", status.text), status.ink},
                      {failed[i]->name, Ink::bold});
      for (const std::string& line : failure_lines(*failed[i], style_.verbose))
        page_.paragraph({"      "}, {line});
    }
    if (explained < failed.size()) {
      page_.gap();
      page_.paragraph({}, {fmt::format("-v also explains {}.",
                                       count_text(failed.size() - explained, "more failure"))});
    }
    if (file_.explains_unmatched) {
      page_.gap();
      page_.paragraph({"FAIL  ", Ink::bad}, {file_.reason});
      if (!style_.verbose) return;
    }
    write_unmatched(Presence::only_in_a, "missing from B", "--allow-missing");
    write_unmatched(Presence::only_in_b, "only in B", "--allow-extra");
  }

  Page& page_;
  const FileResult& file_;
  const Style& style_;
};

}  // namespace

std::string table_report(const RunResult& run, const Style& style) {
  Page page(style);
  for (const FileResult& file : run.files) {
    if (!file.variables.empty()) FileSection(page, file, style).write();
  }
  std::string text = page.take();
  if (text.empty()) return text;
  // Never wrapped, since scripts take the last line.
  const Style one_line{.width = std::string::npos, .colour = style.colour};
  Page verdict(one_line);
  verdict.paragraph({fmt::format("{}: ", name_of(run.verdict)),
                     run.verdict <= Verdict::close ? Ink::good : Ink::bad},
                    {tally_text(run)});
  return text + verdict.take();
}

std::string stats_table(const std::vector<VariableStats>& variables, const Style& style) {
  std::vector<std::vector<Cell>> rows;
  for (const VariableStats& variable : variables) {
    std::vector<Cell>& cells = rows.emplace_back(1, Cell{variable.name});
    if (!variable.error.empty()) {
      cells.push_back({"ERROR", Ink::bad});
      continue;
    }
    cells.push_back({type_text(variable.dtype, variable.step), Ink::faint});
    cells.push_back({shape_text(variable.shape), Ink::faint});
    if (variable.dtype == DType::text) continue;
    cells.push_back({share_text(variable.valid, element_count(variable.shape))});
    if (variable.valid == 0) continue;
    for (const double extreme : {variable.min, variable.max})
      cells.push_back({style.verbose ? exact_text(extreme) : number_text(extreme, 7)});
    cells.push_back({exact_text(variable.norm)});
  }
  Page page(style);
  page.table({{.title = "variable", .may_overflow = true},
              {"type"},
              {"shape"},
              {.title = "valid", .right_aligned = true, .dispensable = 1},
              {"min", true},
              {"max", true},
              {"norm"}},
             std::move(rows));
  return page.take();
}

}  // namespace repdiff
