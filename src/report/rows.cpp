// One line for each statistic, for pasting into a forum post.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/printable.h"
#include "report/report.h"

namespace repdiff {
namespace {

std::string entry(const VariableResult& variable, double Statistics::*statistic) {
  const Judgement& judgement = variable.judgement;
  const std::string name = printable(variable.name);
  // Zeros would hide a failure that has no numbers.
  const bool numbers_tell =
      judgement.passed() ||
      (variable.measured && variable.dtype != DType::text && judgement.statistics.mismatched == 0);
  if (numbers_tell) return fmt::format("{} -> {: .5e}", name, judgement.statistics.*statistic);
  const char* why = "different";
  if (judgement.verdict == Verdict::error) why = "error";
  if (judgement.statistics.mismatched > 0) why = "nan";
  if (variable.presence != Presence::both)
    why = variable.presence == Presence::only_in_a ? "missing" : "extra";
  return fmt::format("{} -> {:>12}", name, why);
}

}  // namespace

std::string rows_report(const RunResult& run, const Style& /*style*/) {
  std::string text;
  for (const FileResult& file : run.files) {
    if (file.variables.empty()) continue;
    for (const auto& [title, statistic] : {std::pair("min-diff", &Statistics::min_diff),
                                           std::pair("max-diff", &Statistics::max_diff),
                                           std::pair("rel-diff", &Statistics::rel_diff)}) {
      std::vector<std::string> entries;
      for (const VariableResult& variable : file.variables)
        entries.push_back(entry(variable, statistic));
      text += fmt::format("{}: {}\n", title, fmt::join(entries, ", "));
    }
  }
  return text;
}

}  // namespace repdiff
