// Whether a file is a table, and of which kind, as its first lines show. The answer decides how
// values are grouped and named, never whether they are compared: a line that is no row is read as a
// line of a log.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/cells.h"
#include "formats/text/line_filter.h"

namespace repdiff::text {

struct Layout {
  Dialect dialect{};
  // The cells of a row; 0 for a log.
  std::size_t width = 0;
  // Counted from 1; 0 if there is no header.
  std::uint32_t header_line = 0;
  std::vector<std::string> names{};
  // What the lines just below the header say of each column, if there are such lines.
  std::vector<std::string> units{};
  std::uint32_t units_lines = 0;
  // The lines that cannot be rows: the header, and what goes with it, such as a title and units.
  std::uint32_t heading_lines = 0;
  // A cell such as 1,234, if nothing shows whether that is a decimal.
  std::string ambiguous_cell{};
  // Whether a cell among the first rows has a line break in it.
  bool has_broken_rows = false;
  // A spreadsheet writes an empty cell of its only column as a blank line.
  bool blank_lines_are_rows = false;
  // Only a file of Syntax::printed can be a table.
  Syntax syntax = Syntax::printed;
};

// In a file that is named for its tabs, each of them ends a cell, even if it is read as a log.
Layout find_layout(std::string_view start, const LineFilter& filter, bool is_named_tsv);

// Whether two files with these layouts get the same kind of variables.
bool are_alike(const Layout& a, const Layout& b);

// The layout that reads this file as `model`'s was read.
Layout layout_like(const Layout& model, std::string_view start, const LineFilter& filter);

}  // namespace repdiff::text
