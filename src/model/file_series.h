// Follows a variable through a run that writes a file for each step.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "model/result.h"

namespace repdiff {

// A variable of a file, by their indices.
struct SeriesEntry {
  std::size_t file = 0;
  std::size_t variable = 0;
};
using FileSeries = std::vector<SeriesEntry>;

std::string without_digits(std::string name);

// Every variable is in exactly one. A variable with several slices is a series of its own. The
// others are joined, in the files' order, where they and their files are named alike but for
// numbers.
std::vector<FileSeries> file_series_of(std::span<const FileResult> files);

// For RunResult::series: nothing unless `by` names a time, and some of the files form a series.
std::vector<FileResult> follow_file_series(const RunResult& run, const std::string& by);

// "u", "f000.nc: u" or "f000.nc to f024.nc: u"
std::string series_text(std::span<const FileResult> files, const FileSeries& series);

}  // namespace repdiff
