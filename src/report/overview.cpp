// Each file is represented by its worst entry. Failures are explained in the files' order, since
// the first output that goes wrong is the nearest to the cause.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "model/text.h"
#include "report/advice.h"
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

// The worst entry of each file that has this status.
std::vector<Entry> worst_entries(std::span<const FileResult> files, Status status) {
  std::vector<Entry> worst;
  for (const FileResult& file : files) {
    if (Entry{&file}.status() == status)
      worst.push_back(std::ranges::min(entries_of(file), is_worse));
  }
  return worst;
}

// The file's worst entry, and its timings and dates, which one piece of advice covers.
void write_failed_file(Page& page, const Entry& worst) {
  std::vector<Entry> timings;
  std::vector<Entry> results;
  if (!is_no_result(worst)) results.push_back(worst);
  for (const VariableResult& variable : worst.file->variables) {
    const Entry entry{worst.file, &variable};
    if (worst.variable == nullptr || entry.passed()) continue;
    if (is_no_result(entry)) {
      timings.push_back(entry);
    } else if (&variable != worst.variable) {
      results.push_back(entry);
    }
  }
  if (!results.empty()) write_explanation(page, results, true, "also failing in this file: ");
  if (!timings.empty()) write_explanation(page, timings, true, "likewise: ");
}

void write_failed_files(Page& page, std::span<const Entry> failed, std::string_view predicate) {
  const std::size_t explained = std::min(failed.size(), kMostExplained);
  for (const Entry& entry : failed.first(explained)) write_failed_file(page, entry);
  const std::span<const Entry> rest = failed.subspan(explained);
  if (rest.empty()) return;
  write_heading(page, rest.front().verdict(),
                {fmt::format("{} {}{}", count_text(rest.size(), "more file"), predicate,
                             page.style().verbose ? "" : " (-v shows every file)")});
  write_names(page, {"      "}, file_names(rest));
}

void write_worst(Page& page, std::span<const FileResult> files) {
  std::vector<Entry> shown;
  for (const Status status : {Status::different, Status::close}) {
    std::vector<Entry> worst = worst_entries(files, status);
    std::erase_if(worst, [](const Entry& e) {
      return !e.variable || (!has_counts(*e.variable) && !has_estimates(*e.variable));
    });
    std::ranges::stable_sort(worst, is_worse);
    worst.resize(std::min(worst.size(), kMostWorstRows));
    shown.insert(shown.end(), worst.begin(), worst.end());
  }
  write_rows(page, shown, true);
  for (const Entry& entry : shown) {
    if (entry.variable->first_difference)
      page.paragraph({name_of(entry, true) + ": ", TextStyle::bold},
                     {broadcast_text(*entry.variable)});
  }
  write_truths(page, shown, true);
  shown.resize(std::min(shown.size(), kMostWorstRows));
  write_growth(page, shown, 0, true);
}

// Counts the files in which each variable fails, to tell one broken field from a broken run.
void write_failing_variables(Page& page, std::span<const FileResult> files) {
  std::map<std::string_view, std::uint64_t> counts;
  for (const FileResult& file : files) {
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
  write_names(page, {"failing: ", TextStyle::faint}, items, 2);
}

void write_notes(Page& page, std::span<const FileResult> files) {
  const auto has_notes = [](const FileResult& file) { return !file.notes.empty(); };
  const auto first = std::ranges::find_if(files, has_notes);
  if (first == files.end() || page.style().verbose) return;
  const std::string noted = count_text(std::ranges::count_if(files, has_notes), "file");
  page.paragraph({"notes on " + noted + ": ", TextStyle::faint},
                 {fmt::format("{}: {} (-v shows all)", name_of(*first), first->notes.front())});
}

}  // namespace

void write_overview(Page& page, const RunResult& run, std::span<const FileResult> files) {
  write_paths(page, run.a, files.empty() ? runs_text(run) : run.runs.at(files.front().run).path);
  write_failed_files(page, worst_entries(files, Status::error), "could not be compared");
  write_failed_files(page, worst_entries(files, Status::different), "failed");
  std::vector<Entry> wholes;
  for (const FileResult& file : files) wholes.push_back({&file});
  write_unmatched(page, wholes);
  write_worst(page, files);
  page.gap();
  write_failing_variables(page, files);
  for (const Status status : {Status::close, Status::identical}) {
    const std::vector<std::string> names = file_names(worst_entries(files, status));
    write_names(
        page, {fmt::format("{} {}: ", count_text(names.size()), name_of(status)), TextStyle::faint},
        names);
  }
  write_notes(page, files);
  page.gap();
}

}  // namespace repdiff
