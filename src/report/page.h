// Lays out text for a terminal or a log. Whatever it is given is made printable.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"

namespace repdiff {

enum class TextStyle : std::uint8_t { plain, faint, bold, good, bad };

struct Cell {
  std::string text;
  TextStyle text_style = TextStyle::plain;
};

struct Column {
  std::string title;
  bool right_aligned = false;
  // Where the page is too narrow, the columns with the greatest number are left out first; 0 never
  // is.
  int drop_order = 0;
  // Whether a cell that is too long may stand on a line of its own. One column at most.
  bool may_overflow = false;
};

class Page {
 public:
  explicit Page(const Style& style) : style_(style) {}

  // `text` is wrapped, and indented to follow `lead`.
  void paragraph(const Cell& lead, const Cell& text);
  void table(const std::vector<Column>& columns, std::vector<std::vector<Cell>> rows);
  // Whether this is the first time that it is asked for this topic.
  bool is_new(const std::string& topic) { return topics_.insert(topic).second; }

  // One empty line, unless the page is empty or ends with one.
  void gap();
  // Never wrapped, since it is there to be pasted.
  void verbatim(std::size_t indent, const std::string& text);

  const Style& style() const { return style_; }
  bool is_empty() const { return text_.empty(); }
  std::string take() { return std::move(text_); }

 private:
  void put(std::string_view text, TextStyle text_style);
  void end_line();
  void row(const std::vector<Column>& columns, const std::vector<std::size_t>& widths,
           const std::vector<Cell>& cells);

  Style style_;
  std::string text_;
  std::set<std::string> topics_;
};

}  // namespace repdiff
