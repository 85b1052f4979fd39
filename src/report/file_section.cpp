#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"
#include "report/blocks.h"
#include "report/histogram.h"
#include "report/phrases.h"
#include "report/sections.h"
#include "report/truth.h"

namespace repdiff {
namespace {

class FileSection {
 public:
  FileSection(Page& page, const FileResult& file, const Style& style)
      : page_(page), blocks_(page, style, false), file_(file), style_(style) {}

  void write() {
    constexpr std::size_t kMostCurves = 2;
    const std::vector<Entry> shown = paired([&](const Judgement& judgement) {
      return style_.verbose || judgement.verdict != Verdict::identical;
    });
    blocks_.paths(file_.a, file_.b);
    blocks_.rows(shown);
    page_.gap();
    write_folded();
    write_firsts();
    for (const std::string& note : file_.notes) page_.paragraph({"note: ", Ink::faint}, {note});
    // Two sides may be identical, and both far from the truth.
    write_truths(page_, paired([](const Judgement&) { return true; }), false);
    if (style_.full_histograms || style_.verbose) write_details();
    blocks_.growth(shown, style_.verbose ? shown.size() : kMostCurves);
    write_failures();
    write_unmatched();
    page_.gap();
  }

 private:
  std::vector<Entry> paired(auto is_wanted) const {
    std::vector<Entry> chosen;
    for (const VariableResult& variable : file_.variables) {
      if (variable.presence == Presence::both && is_wanted(variable.judgement))
        chosen.push_back({&file_, &variable});
    }
    return chosen;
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
    blocks_.names({count_text(identical.size()) + " identical: ", Ink::faint}, identical);
    blocks_.names({"values excused as near zero: ", Ink::faint}, excused);
  }

  void write_firsts() {
    std::optional<unsigned> fewest;
    std::size_t failed = 0;
    for (const VariableResult& variable : file_.variables) {
      if (variable.first_difference)
        page_.paragraph({variable.name + ": ", Ink::bold}, {broadcast_text(variable)});
      if (const std::optional<unsigned> digits = digits_of_agreement(variable.judgement.statistics))
        fewest = std::min(*digits, fewest.value_or(*digits));
      if (!variable.judgement.passed()) ++failed;
    }
    const VariableResult* first = first_beyond_tolerance(file_);
    if (first != nullptr && file_.variables.size() > 1 &&
        (failed > 1 || first->name.find_first_of("0123456789") != std::string::npos)) {
      page_.paragraph({"first beyond tolerance: ", Ink::faint}, {first->name, Ink::bold});
    }
    if (failed == 0 && fewest > 1U)
      page_.paragraph({},
                      {fmt::format("A and B agree to {} digits", fewest.value_or(0)), Ink::faint});
  }

  void write_details() {
    for (const VariableResult& variable : file_.variables) {
      const Statistics& numbers = variable.judgement.statistics;
      if (!has_numbers(variable) || numbers.differing == 0 || !numbers.worst) continue;
      page_.gap();
      page_.paragraph({variable.name + ": ", Ink::bold}, {spread_text(numbers)});
      page_.paragraph({"   "}, {"worst " + place_text(variable, *numbers.worst, style_.verbose)});
      if (style_.full_histograms)
        draw_histogram(page_, numbers.ulp_histogram, variable.step > 0 ? "steps" : "ULPs");
    }
  }

  void write_failures() {
    constexpr std::size_t kMostExplained = 20;
    std::vector<Entry> failed =
        paired([](const Judgement& judgement) { return !judgement.passed(); });
    std::ranges::stable_sort(failed, {}, &Entry::standing);
    const std::size_t explained =
        style_.verbose ? failed.size() : std::min(failed.size(), kMostExplained);
    for (std::size_t i = 0; i < explained; ++i) blocks_.explanation(failed[i]);
    if (explained == failed.size()) return;
    page_.gap();
    page_.paragraph({}, {fmt::format("-v also explains {}.",
                                     count_text(failed.size() - explained, "more failure"))});
  }

  void write_unmatched() {
    const std::vector<Entry> entries = entries_of(file_);
    if (!entries.front().variable) blocks_.heading(file_.verdict, {file_.reason});
    if (file_.explains_unmatched && !style_.verbose) return;
    for (const Standing standing : {Standing::missing, Standing::extra}) {
      std::vector<std::string> names;
      for (const Entry& entry : entries) {
        if (entry.variable && entry.standing() == standing) names.push_back(entry.variable->name);
      }
      blocks_.unmatched(standing, "variable", names);
    }
  }

  Page& page_;
  Blocks blocks_;
  const FileResult& file_;
  const Style& style_;
};

}  // namespace

void write_file_section(Page& page, const FileResult& file, const Style& style) {
  FileSection(page, file, style).write();
}

}  // namespace repdiff
