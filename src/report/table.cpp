// The default report. The verdict comes last, where the end of a log shows it.
#include <fmt/format.h>

#include <algorithm>

#include "model/text.h"
#include "report/blocks.h"
#include "report/layers.h"
#include "report/margins.h"
#include "report/phrases.h"
#include "report/sections.h"

namespace repdiff {
namespace {

// Writes a single table if the differences lie in layers or in one file and it is not too long, and
// else an overview.
void write_directories(Page& page, const RunResult& run, std::span<const FileResult> files) {
  constexpr std::size_t kMostFiles = 400;
  const Style& style = page.style();
  std::vector<const FileResult*> others;
  for (const FileResult& file : files) {
    if (!is_layer(file) && (style.verbose || file.verdict != Verdict::identical))
      others.push_back(&file);
  }
  const bool is_short = style.verbose || files.size() <= kMostFiles;
  const std::optional<FileResult> layers = is_short ? layers_as_file(run, files) : std::nullopt;
  if (layers) write_file_section(page, *layers);
  if (layers && others.empty()) return;

  const auto differs = [](const FileResult& file) { return file.verdict != Verdict::identical; };
  if (!style.verbose && std::ranges::count_if(files, differs) == 1 && others.size() == 1 &&
      !others.front()->variables.empty() && !layers) {
    return write_file_section(page, *others.front());
  }
  for (const FileResult& file : files) {
    const bool has_histograms =
        style.full_histograms && std::ranges::any_of(file.variables, has_numbers);
    if ((style.verbose || has_histograms) && !(layers && is_layer(file)))
      write_file_section(page, file);
  }
  write_overview(page, run, files);
}

void write_file_series(Page& page, const FileResult& series) {
  constexpr std::size_t kMostFollowed = 20;
  std::vector<Entry> entries;
  for (const VariableResult& variable : series.variables) entries.push_back({&series, &variable});
  std::ranges::stable_sort(entries, is_worse);
  const std::size_t shown =
      page.style().verbose ? entries.size() : std::min(entries.size(), kMostFollowed);
  const std::size_t hidden = entries.size() - shown;
  entries.resize(shown);
  write_growth(page, entries, page.style().verbose ? shown : 1, false);
  if (hidden > 0) page.paragraph({}, {"-v follows " + count_text(hidden, "more variable") + "."});
}

void write_run(Page& page, const RunResult& run, std::size_t index) {
  const std::span<const FileResult> files = files_of(run, index);
  if (run.directories) {
    write_directories(page, run, files);
    if (!run.series.empty()) write_file_series(page, run.series[index]);
  } else if (!files.empty()) {
    write_file_section(page, files.front());
  }
}

// Shows only the worst few runs in full, and only the first of each group of identical runs.
void write_many_runs(Page& page, const RunResult& run) {
  constexpr std::size_t kMostInFull = 3;
  std::vector<std::size_t> distinct;
  for (std::size_t i = 0; i < run.runs.size(); ++i) {
    if (run.runs[i].same_as == i + 1) distinct.push_back(i);
  }
  std::ranges::stable_sort(distinct, std::greater(),
                           [&](std::size_t i) { return run.runs[i].verdict; });
  const std::size_t shown =
      page.style().verbose ? distinct.size() : std::min(distinct.size(), kMostInFull);
  for (std::size_t n = 0; n < shown; ++n) write_run(page, run, distinct[n]);
  if (distinct.empty()) write_run(page, run, 0);
  if (shown < distinct.size()) {
    page.paragraph(
        {}, {fmt::format("-v shows {} in full.", count_text(distinct.size() - shown, "more run"))});
  }
  write_runs(page, run);
}

}  // namespace

std::string table_report(const RunResult& run, const Style& style) {
  Page page(style);
  // As when A cannot be opened.
  const auto fails_like_first = [&](const FileResult& file) {
    return file.variables.empty() && file.reason == run.files.front().reason;
  };
  const bool has_table = run.directories || !std::ranges::all_of(run.files, fails_like_first);
  if (has_table && run.runs.size() > 1 && !run.files.empty()) {
    write_many_runs(page, run);
  } else if (has_table) {
    write_run(page, run, 0);
  }
  // Files that could not be listed: the reason goes to standard error.
  if (page.is_empty()) return {};
  write_margins(page, run);
  for (const std::string& warning : run.warnings)
    page.paragraph({"warning: ", TextStyle::bold}, {warning});
  page.gap();

  // Never wrapped, since scripts take the last line.
  Page verdict({.width = std::string::npos, .colour = style.colour});
  verdict.paragraph({fmt::format("{}: ", name_of(run.verdict)),
                     run.verdict <= Verdict::close ? TextStyle::good : TextStyle::bad},
                    {run.error.empty() ? tally_text(run) : run.error});
  return page.take() + verdict.take();
}

}  // namespace repdiff
