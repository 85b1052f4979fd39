// The default report. The verdict comes last, where the end of a log shows it.
#include <fmt/format.h>

#include "model/text.h"
#include "report/phrases.h"
#include "report/sections.h"

namespace repdiff {

std::string table_report(const RunResult& run, const Style& style) {
  Page page(style);
  bool has_sections = run.directories;
  for (const FileResult& file : run.files) {
    if (run.directories ? !style.verbose : file.variables.empty()) continue;
    write_file_section(page, file, style);
    has_sections = true;
  }
  // Two files that could not be listed: the reason goes to standard error.
  if (!has_sections) return {};
  if (run.directories) write_overview(page, run, style);
  for (const std::string& warning : run.warnings)
    page.paragraph({"warning: ", Ink::bold}, {warning});
  page.gap();

  // Never wrapped, since scripts take the last line.
  const Style one_line{.width = std::string::npos, .colour = style.colour};
  Page verdict(one_line);
  verdict.paragraph({fmt::format("{}: ", name_of(run.verdict)),
                     run.verdict <= Verdict::close ? Ink::good : Ink::bad},
                    {run.error.empty() ? tally_text(run) : run.error});
  return page.take() + verdict.take();
}

}  // namespace repdiff
