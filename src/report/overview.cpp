// Each file is represented by its worst entry. Failures are explained in the files' order, since
// the first output that goes wrong is the nearest to the cause.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "model/text.h"
#include "report/blocks.h"
#include "report/phrases.h"
#include "report/sections.h"
#include "report/truth.h"

namespace repdiff {
namespace {

constexpr std::size_t kMostExplained = 3;
constexpr std::size_t kMostWorstRows = 5;

std::vector<std::string> file_names(std::span<const Entry> entries) {
  std::vector<std::string> names;
  for (const Entry& entry : entries) names.push_back(name_of(*entry.file));
  return names;
}

class Overview {
 public:
  Overview(Page& page, std::span<const FileResult> files, const Style& style)
      : page_(page), blocks_(page, style, true), all_(files), style_(style) {
    for (const FileResult& file : files) {
      files_.at(static_cast<std::size_t>(Entry{&file}.standing()))
          .push_back(std::ranges::min(entries_of(file), is_worse));
    }
  }

  void write() {
    write_failures(Standing::error, "could not be compared");
    write_failures(Standing::different, "failed");
    for (const Standing standing : {Standing::missing, Standing::extra})
      blocks_.unmatched(standing, "file", file_names(files(standing)));
    write_worst();
    page_.gap();
    write_failing_variables();
    for (const Standing standing : {Standing::close, Standing::identical}) {
      const std::vector<Entry>& passed = files(standing);
      blocks_.names(
          {fmt::format("{} {}: ", count_text(passed.size()), name_of(standing)), Ink::faint},
          file_names(passed));
    }
    write_notes();
    page_.gap();
  }

 private:
  const std::vector<Entry>& files(Standing standing) const {
    return files_.at(static_cast<std::size_t>(standing));
  }

  void write_failures(Standing standing, std::string_view predicate) {
    const std::span<const Entry> failed = files(standing);
    const std::size_t explained = std::min(failed.size(), kMostExplained);
    for (const Entry& entry : failed.first(explained)) {
      blocks_.explanation(entry);
      if (!entry.variable) continue;
      std::vector<std::string> others;
      for (const VariableResult& variable : entry.file->variables) {
        if (!variable.judgement.passed() && &variable != entry.variable)
          others.push_back(variable.name);
      }
      blocks_.names({"      also failing in this file: "}, others);
    }
    const std::span<const Entry> rest = failed.subspan(explained);
    if (rest.empty()) return;
    blocks_.heading(rest.front().verdict(),
                    {fmt::format("{} {}{}", count_text(rest.size(), "more file"), predicate,
                                 style_.verbose ? "" : " (-v shows every file)")});
    blocks_.names({"      "}, file_names(rest));
  }

  void write_worst() {
    std::vector<Entry> shown;
    for (const Standing standing : {Standing::different, Standing::close}) {
      std::vector<Entry> worst = files(standing);
      std::erase_if(worst, [](const Entry& e) { return !e.variable || !has_counts(*e.variable); });
      std::ranges::stable_sort(worst, is_worse);
      worst.resize(std::min(worst.size(), kMostWorstRows));
      shown.insert(shown.end(), worst.begin(), worst.end());
    }
    blocks_.rows(shown);
    for (const Entry& entry : shown) {
      if (entry.variable->first_difference)
        page_.paragraph({name_of(entry, true) + ": ", Ink::bold},
                        {broadcast_text(*entry.variable)});
    }
    write_truths(page_, shown, true);
    shown.resize(std::min(shown.size(), kMostWorstRows));
    blocks_.growth(shown, 0);
  }

  // Tells one broken field from a broken run.
  void write_failing_variables() {
    std::map<std::string_view, std::uint64_t> counts;
    for (const FileResult& file : all_) {
      for (const VariableResult& variable : file.variables) {
        if (!variable.judgement.passed()) ++counts[variable.name];
      }
    }
    std::vector<std::pair<std::string_view, std::uint64_t>> ranked(counts.begin(), counts.end());
    std::ranges::stable_sort(ranked, std::greater{}, [](const auto& item) { return item.second; });
    std::vector<std::string> items;
    items.reserve(ranked.size());
    for (const auto& [name, count] : ranked)
      items.push_back(fmt::format("{} in {}", name, count_text(count, "file")));
    blocks_.names({"failing: ", Ink::faint}, items, 2);
  }

  void write_notes() {
    const auto has_notes = [](const FileResult& file) { return !file.notes.empty(); };
    const auto first = std::ranges::find_if(all_, has_notes);
    if (first == all_.end() || style_.verbose) return;
    const std::string noted = count_text(std::ranges::count_if(all_, has_notes), "file");
    page_.paragraph({"notes on " + noted + ": ", Ink::faint},
                    {fmt::format("{}: {} (-v shows all)", name_of(*first), first->notes.front())});
  }

  Page& page_;
  Blocks blocks_;
  std::span<const FileResult> all_;
  const Style& style_;
  std::array<std::vector<Entry>, kStandings> files_;
};

}  // namespace

void write_overview(Page& page, const RunResult& run, std::span<const FileResult> files,
                    const Style& style) {
  Blocks(page, style, true)
      .paths(run.a, files.empty() ? runs_text(run) : run.runs.at(files.front().run).path);
  Overview(page, files, style).write();
}

}  // namespace repdiff
