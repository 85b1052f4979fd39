// One line for each statistic, for pasting into a forum post.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/entries.h"
#include "report/layers.h"
#include "report/phrases.h"
#include "report/printable.h"
#include "report/report.h"

namespace repdiff {
namespace {

std::string item(const VariableResult& variable, double Statistics::*statistic) {
  const Judgement& judgement = variable.judgement;
  const Statistics& numbers = judgement.statistics;
  const std::string name = printable(variable.name);
  if (has_estimates(variable) && numbers.mismatched == 0)
    return fmt::format(
        "{} -> {:>12}", name,
        statistic == &Statistics::rel_diff ? "~" + scientific(numbers.rel_diff) : "unknown");
  // Zeros would hide a failure that has no numbers.
  if (judgement.passed() ||
      (has_numbers(variable) && numbers.differing > 0 && numbers.mismatched == 0))
    return fmt::format("{} -> {: .5e}", name, numbers.*statistic);
  const Status status = status_of(judgement.verdict, variable.presence);
  return fmt::format("{} -> {:>12}", name, numbers.mismatched > 0 ? "nan" : name_of(status));
}

std::string rows_of(const FileResult& file) {
  std::string text;
  if (file.variables.empty()) return text;
  for (const auto& [title, statistic] :
       {std::pair("min-diff", &Statistics::min_diff), std::pair("max-diff", &Statistics::max_diff),
        std::pair("rel-diff", &Statistics::rel_diff)}) {
    std::vector<std::string> items;
    items.reserve(file.variables.size());
    for (const VariableResult& variable : file.variables)
      items.push_back(item(variable, statistic));
    text += fmt::format("{}: {}\n", title, fmt::join(items, ", "));
  }
  return text;
}

std::string heading_of(const FileResult& file) {
  return fmt::format("{}: {}\n", printable(name_of(file)), name_of(Entry{&file}.status()));
}

}  // namespace

std::string rows_report(const RunResult& run, const Style& /*style*/) {
  std::string text;
  for (std::size_t index = 0; index < run.runs.size(); ++index) {
    const std::span<const FileResult> files = files_of(run, index);
    const std::optional<FileResult> layers = layers_as_file(run, files);
    if (layers) text += (run.runs.size() > 1 ? heading_of(*layers) : "") + rows_of(*layers);
    for (const FileResult& file : files) {
      if (layers && is_layer(file)) continue;
      text += (has_many_files(run) ? heading_of(file) : "") + rows_of(file);
    }
  }
  if (!run.error.empty()) text += fmt::format("error: {}\n", printable(run.error));
  return text;
}

}  // namespace repdiff
