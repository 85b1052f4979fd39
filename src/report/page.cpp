#include "report/page.h"

#include <algorithm>
#include <array>

#include "report/printable.h"

namespace repdiff {
namespace {

constexpr std::size_t kGutter = 2;

// A width of 0 leaves the column out.
std::vector<std::size_t> fitted_widths(const std::vector<Column>& columns,
                                       const std::vector<std::vector<Cell>>& rows,
                                       std::size_t page_width) {
  std::vector<std::size_t> widths(columns.size());
  for (const auto& cells : rows) {
    for (std::size_t i = 0; i < columns.size(); ++i)
      widths[i] = std::max(widths[i], text_width(cells[i].text));
  }
  const auto excess = [&] {
    std::size_t total = 0;
    for (const std::size_t width : widths) total += width > 0 ? width + kGutter : 0;
    return std::max(total, page_width + kGutter) - (page_width + kGutter);
  };
  for (int rank = std::ranges::max(columns, {}, &Column::drop_order).drop_order;
       rank > 0 && excess() > 0; --rank) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].drop_order == rank) widths[i] = 0;
    }
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].may_overflow)
      widths[i] -= std::min(excess(), widths[i] - columns[i].title.size());
  }
  return widths;
}

}  // namespace

void Page::put(std::string_view text, TextStyle text_style) {
  constexpr std::array<std::string_view, 5> kCodes = {"", "\x1b[2m", "\x1b[1m", "\x1b[32m",
                                                      "\x1b[1;31m"};
  const bool coloured = style_.colour && text_style != TextStyle::plain && !text.empty();
  if (coloured) text_ += kCodes.at(static_cast<std::size_t>(text_style));
  text_ += text;
  if (coloured) text_ += "\x1b[0m";
}

void Page::end_line() {
  while (text_.ends_with(' ')) text_.pop_back();
  text_ += '\n';
}

void Page::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

void Page::paragraph(const Cell& lead, const Cell& text) {
  const std::string safe_lead = printable(lead.text);
  const std::string safe = printable(text.text);
  put(safe_lead, lead.text_style);
  const std::size_t indent = std::min(text_width(safe_lead), style_.width / 4);
  std::size_t used = text_width(safe_lead);
  for (std::string_view rest = safe; !rest.empty();) {
    std::size_t end = rest.find(' ', 1);
    while (end != std::string_view::npos) {
      const std::size_t further = rest.find(' ', end + 1);
      if (used + text_width(rest.substr(0, further)) > style_.width) break;
      end = further;
    }
    put(rest.substr(0, end), text.text_style);
    if (end == std::string_view::npos) break;
    rest.remove_prefix(end + 1);
    end_line();
    text_.append(used = indent, ' ');
  }
  end_line();
}

void Page::verbatim(std::size_t indent, const std::string& text) {
  text_.append(indent, ' ');
  text_ += printable(text);
  end_line();
}

void Page::row(const std::vector<Column>& columns, const std::vector<std::size_t>& widths,
               const std::vector<Cell>& cells) {
  std::size_t used = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (widths[i] == 0) continue;
    const std::size_t width = text_width(cells[i].text);
    const std::size_t padding = widths[i] - std::min(width, widths[i]);
    used += widths[i] + kGutter;
    if (columns[i].right_aligned) text_.append(padding, ' ');
    put(cells[i].text, cells[i].text_style);
    if (width > widths[i]) {
      const auto is_blank = [](const Cell& cell) { return cell.text.empty(); };
      if (std::all_of(cells.begin() + static_cast<std::ptrdiff_t>(i) + 1, cells.end(), is_blank))
        break;
      end_line();
      text_.append(used, ' ');
    } else {
      text_.append((columns[i].right_aligned ? 0 : padding) + kGutter, ' ');
    }
  }
  end_line();
}

void Page::table(const std::vector<Column>& columns, std::vector<std::vector<Cell>> rows) {
  std::vector<Cell>& titles = *rows.emplace(rows.begin());
  for (const Column& column : columns) titles.push_back({column.title, TextStyle::faint});
  for (std::vector<Cell>& cells : rows) {
    cells.resize(columns.size());
    for (Cell& cell : cells) cell.text = printable(cell.text);
  }
  const std::vector<std::size_t> widths = fitted_widths(columns, rows, style_.width);
  for (const std::vector<Cell>& cells : rows) row(columns, widths, cells);
}

}  // namespace repdiff
