// The parts that the table for one pair of files and that for directories are both made of.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/entries.h"
#include "report/page.h"

namespace repdiff {

// Here `with_files` puts the file's name before each variable's.

void write_paths(Page& page, const std::string& a, const std::string& b);

// A row of numbers for each variable.
void write_rows(Page& page, const std::vector<Entry>& entries, bool with_files);

// A row for each variable that has slices, and the slices of the `in_full` worst.
void write_growth(Page& page, std::vector<Entry> entries, std::size_t in_full, bool with_files);

// "FAIL  text", after a gap.
void write_heading(Page& page, Verdict verdict, const Cell& text);
// Explains the first of some like failures, and names the rest after `others`. Only the first doubt
// on a page says how to settle it.
void write_explanation(Page& page, std::span<const Entry> entries, bool with_files,
                       const std::string& others);

// Failures of one file that need only one explanation, in the order of their first.
std::vector<std::vector<Entry>> like_failures(std::span<const Entry> failed);

// As many names as `lines` hold, or all if the style is verbose.
void write_names(Page& page, const Cell& lead, const std::vector<std::string>& names,
                 std::size_t lines = 1);
// Lists the entries that one side lacks. The entries must be all variables, or all files.
void write_unmatched(Page& page, std::span<const Entry> entries);

Cell status_cell(Verdict verdict);

// Status, name, type, shape, differ, min-diff, max-diff, rel-diff, digits, max-ulp and histogram,
// as far as they apply.
std::vector<Cell> cells_of(const Entry& entry, bool with_file);

}  // namespace repdiff
