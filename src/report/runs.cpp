// Many runs at a glance: a row for each group of identical ones.
#include <fmt/format.h>

#include "model/text.h"
#include "report/blocks.h"
#include "report/phrases.h"
#include "report/sections.h"

namespace repdiff {

void write_runs(Page& page, const RunResult& run) {
  const std::vector<std::vector<std::string>> groups = groups_of(run);
  std::vector<std::vector<Cell>> rows = {
      {{}, {"A", TextStyle::bold}, {count_text(groups.front().size())}}};
  for (std::size_t i = 0; i < run.runs.size(); ++i) {
    if (run.runs[i].same_as != i + 1) continue;
    std::vector<Cell>& cells = rows.emplace_back();
    cells = {status_cell(run.runs[i].verdict),
             {run.runs[i].path},
             {count_text(groups[rows.size() - 1].size())}};
    std::vector<Entry> entries = ranked_entries(files_of(run, i));
    std::erase_if(entries, [](const Entry& e) { return e.verdict() == Verdict::identical; });
    if (entries.empty() || (entries.size() == 1 && !run.directories && !entries[0].variable))
      continue;
    const Entry& worst = entries.front();
    const bool measured = worst.variable != nullptr && has_rel_diff(*worst.variable);
    const Statistics numbers = measured ? worst.variable->judgement.statistics : Statistics();
    const std::string file = run.directories ? worst.file->name : "";
    const std::string variable = worst.variable != nullptr ? worst.variable->name : "";
    cells.insert(
        cells.end(),
        {{count_text(entries.size())},
         {measured ? scientific(numbers.rel_diff) : ""},
         {measured ? digits_text(numbers) : ""},
         {fmt::format("{}{}{}", file, file.empty() || variable.empty() ? "" : ": ", variable)}});
  }
  page.gap();
  page.table({{""},
              {.title = "first of group", .may_overflow = true},
              {"runs", true},
              {.title = "variables", .right_aligned = true, .drop_order = 1},
              {"rel-diff", true},
              {"digits", true},
              {"worst"}},
             std::move(rows));
  page.gap();
  for (const std::vector<std::string>& group : groups) {
    if (group.size() > 1) write_names(page, {"bit-identical: ", TextStyle::faint}, group, 2);
  }
}

}  // namespace repdiff
