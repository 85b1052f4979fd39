#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"
#include "report/advice.h"
#include "report/blocks.h"
#include "report/error_entry.h"
#include "report/histogram.h"
#include "report/layer_section.h"
#include "report/phrases.h"
#include "report/sections.h"
#include "report/truth.h"

namespace repdiff {
namespace {

std::vector<Entry> paired(const FileResult& file, const FoldedLayers& folded, auto is_wanted) {
  std::vector<Entry> chosen;
  for (const VariableResult& variable : file.variables) {
    if (variable.presence == Presence::both && is_wanted(variable.judgement) &&
        !folded.hides(variable))
      chosen.push_back({&file, &variable});
  }
  return chosen;
}

void write_identical_and_excused(Page& page, const FileResult& file, const FoldedLayers& folded) {
  std::vector<std::string> identical;
  std::vector<std::string> excused;
  for (const VariableResult& variable : file.variables) {
    const Judgement& judgement = variable.judgement;
    if (folded.hides(variable)) continue;
    if (judgement.verdict == Verdict::identical && !page.style().verbose)
      identical.push_back(variable.name);
    if (judgement.passed() && judgement.statistics.excused > 0) {
      excused.push_back(
          fmt::format("{} in {}", count_text(judgement.statistics.excused), variable.name));
    }
  }
  write_names(page, {count_text(identical.size()) + " identical: ", TextStyle::faint}, identical);
  write_names(page, {"values excused as near zero: ", TextStyle::faint}, excused);
}

void write_first_differences(Page& page, const FileResult& file) {
  std::optional<unsigned> fewest;
  std::size_t failed = 0;
  bool is_estimated = false;
  for (const VariableResult& variable : file.variables) {
    if (variable.first_difference)
      page.paragraph({variable.name + ": ", TextStyle::bold}, {broadcast_text(variable)});
    if (const std::optional<unsigned> digits = digits_of_agreement(variable.judgement.statistics))
      fewest = std::min(*digits, fewest.value_or(*digits));
    is_estimated |= has_estimates(variable);
    if (!variable.judgement.passed()) ++failed;
  }
  const VariableResult* first = first_beyond_tolerance(file);
  if (first != nullptr && first->is_ordered && failed > 1 && !error_entry(file))
    page.paragraph({"first beyond tolerance: ", TextStyle::faint}, {first->name, TextStyle::bold});
  if (failed == 0 && !is_estimated && fewest > 1U)
    page.paragraph(
        {}, {fmt::format("A and B agree to {} digits", fewest.value_or(0)), TextStyle::faint});
}

void write_details(Page& page, const FileResult& file) {
  for (const VariableResult& variable : file.variables) {
    const Statistics& numbers = variable.judgement.statistics;
    if (!has_numbers(variable) || numbers.differing == 0 || !numbers.worst) continue;
    page.gap();
    page.paragraph({variable.name + ": ", TextStyle::bold}, {spread_text(numbers)});
    page.paragraph({"   "},
                   {"worst " + place_text(variable, *numbers.worst, page.style().verbose)});
    if (page.style().full_histograms)
      draw_histogram(page, numbers.ulp_histogram, variable.step > 0 ? "steps" : "ULPs");
  }
}

void write_failures(Page& page, const FileResult& file, const FoldedLayers& folded) {
  constexpr std::size_t kMostExplained = 20;
  std::vector<Entry> failed =
      paired(file, folded, [](const Judgement& judgement) { return !judgement.passed(); });
  std::ranges::stable_sort(failed, {}, &Entry::status);
  if (page.style().verbose) {
    for (const Entry& entry : failed) write_explanation(page, {&entry, 1}, false, {});
    return;
  }
  std::vector<std::vector<Entry>> groups = like_failures(failed);
  groups.resize(std::min(groups.size(), kMostExplained));
  std::size_t explained = 0;
  for (const std::vector<Entry>& group : groups) {
    const Diagnosis* diagnosis = diagnosis_of(group.front());
    const bool is_alike = diagnosis != nullptr && diagnosis->symptom != Symptom::none;
    write_explanation(page, group, false, is_alike ? "likewise: " : "also failing (-v explains): ");
    explained += group.size();
  }
  if (explained == failed.size()) return;
  page.gap();
  page.paragraph({}, {fmt::format("-v also explains {}.",
                                  count_text(failed.size() - explained, "more failure"))});
}

}  // namespace

void write_file_section(Page& page, const FileResult& file) {
  constexpr std::size_t kMostCurves = 2;
  const FoldedLayers folded(file, page.style());
  const std::vector<Entry> shown = paired(file, folded, [&](const Judgement& judgement) {
    return page.style().verbose || judgement.verdict != Verdict::identical;
  });
  write_paths(page, file.a, file.b);
  write_layer_headline(page, file);
  write_rows(page, shown, false);
  page.gap();
  folded.write_earlier(page);
  folded.write_later(page);
  write_identical_and_excused(page, file, folded);
  write_first_differences(page, file);
  for (const std::string& note : file.notes) page.paragraph({"note: ", TextStyle::faint}, {note});
  // Two sides may be identical, and both far from the truth.
  write_truths(page, paired(file, folded, [](const Judgement&) { return true; }), false);
  if (page.style().full_histograms || page.style().verbose) write_details(page, file);
  write_growth(page, shown, page.style().verbose ? shown.size() : kMostCurves, false);
  write_failures(page, file, folded);
  std::vector<Entry> entries = entries_of(file);
  if (!entries.front().variable) {
    write_heading(page, file.verdict, {file.reason});
    entries.erase(entries.begin());
  }
  if (!file.explains_unmatched || page.style().verbose) write_unmatched(page, entries);
  page.gap();
}

}  // namespace repdiff
