// The kinds of section in the table report.
#pragma once

#include "report/page.h"

namespace repdiff {

// A row for each variable that is not identical, then each failure explained.
void write_file_section(Page& page, const FileResult& file);

// What failed in two directories and what came closest, in a few dozen lines.
void write_overview(Page& page, const RunResult& run, std::span<const FileResult> files);

// A row for each group of identical runs.
void write_runs(Page& page, const RunResult& run);

}  // namespace repdiff
