// The files that a run writes. None ever replaces an input, or is left half written.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"

namespace repdiff {

// The format that the path's extension names. Throws Error if there is none.
const ReportFormat& format_for_file(const std::string& path);

// Throws Error if `path` is one of `inputs` under any name, or has no directory to be written in.
void check_output_path(const std::string& path, const std::vector<std::string>& inputs);

// Removes a report that an earlier run left, since it would pass for this run's should that stop
// early. Any other file stays, and so does one among the inputs or below them.
void remove_older_report(const std::string& path, const std::vector<std::string>& inputs,
                         const std::vector<std::string>& excluded_files);

// Throws Error, leaving whatever was at `path` as it was.
void write_atomically(const std::string& path, const std::function<void(const TextSink&)>& write);
void write_atomically(const std::string& path, std::string_view text);

}  // namespace repdiff
