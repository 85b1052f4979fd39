// The parts that the table for one pair of files and that for directories are both made of.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/entries.h"
#include "report/page.h"

namespace repdiff {

class Blocks {
 public:
  // `with_files` puts the file's name before each variable's.
  Blocks(Page& page, const Style& style, bool with_files)
      : page_(page), style_(style), with_files_(with_files) {}

  void paths(const std::string& a, const std::string& b);

  // A row of numbers for each variable.
  void rows(const std::vector<Entry>& entries);

  // A row for each variable that has slices, and the slices of the `in_full` worst.
  void growth(std::vector<Entry> entries, std::size_t in_full);

  // "FAIL  text", after a gap.
  void heading(Verdict verdict, const Cell& text);
  // What follows a heading.
  void indented(const std::string& text);
  void explanation(const Entry& entry);

  // As many names as `lines` hold, or all if the style is verbose.
  void names(const Cell& lead, const std::vector<std::string>& names, std::size_t lines = 1);
  // The variables or files that are Standing::missing, or Standing::extra.
  void unmatched(Standing standing, std::string_view noun, const std::vector<std::string>& names);

 private:
  void bins(const Entry& entry, const Slices& slices);

  Page& page_;
  const Style& style_;
  bool with_files_;
};

Cell status_cell(Verdict verdict);

// Status, name, type, shape, differ, min-diff, max-diff, rel-diff, digits, max-ulp and histogram,
// as far as they apply.
std::vector<Cell> cells_of(const Entry& entry, bool with_file);

}  // namespace repdiff
