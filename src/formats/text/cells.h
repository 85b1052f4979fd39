// Takes a row of a table apart into its cells.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/tokens.h"

namespace repdiff::text {

// How a table's rows are written.
struct Dialect {
  // A blank stands for any run of blanks and tabs.
  char delimiter = ' ';
  bool decimal_comma = false;
  // Whether cells have shown that the decimal mark is the point, so that 1,234 is an integer.
  bool decimal_point = false;
  // Whether rows hold only fields, which may then touch, as in 1.0-2.0. Only with blanks.
  bool fields_only = false;
};

bool is_blank_line(std::string_view line);
bool is_comment(std::string_view line);
// Excel's "sep=;", which counts only as a table's first line.
bool names_delimiter(std::string_view line);

// For a cell such as 1,5 and -2,5e3.
bool has_decimal_comma(std::string_view cell);
// For a cell such as 1,234 or 12,345,678.9, if `mark` is the comma.
bool has_thousands(std::string_view cell, char mark);

class Cells {
 public:
  // False if the line is no row in this dialect, as with a quote that is not closed. The cells lose
  // their quotes and outer blanks, and stay valid until the line or this object is used again.
  bool split(std::string_view line, const Dialect& dialect);

  // Gives numbers a decimal point and no thousands marks. Throws Error for an ambiguous one.
  void respell_numbers(const Dialect& dialect);

  const std::vector<std::string_view>& all() const { return cells_; }
  bool are_empty() const;
  // As one line that shows neither the delimiter nor quotes, nor the empty cells that pad it.
  std::string joined(const Dialect& dialect) const;

 private:
  bool take_quoted(std::string_view line, std::size_t& at);
  void add(std::string_view cell);

  std::vector<std::string_view> cells_;
  // Owns the few cells that had to be rewritten, and so cannot point into the line.
  std::deque<std::string> rewritten_;
  Tokens tokens_;
};

}  // namespace repdiff::text
