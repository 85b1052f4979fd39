#include "judge/text/line_spacing.h"

#include <algorithm>
#include <array>
#include <map>

#include "model/numeral.h"

namespace repdiff {
namespace {

// One line of each file.
struct LinePair {
  std::array<std::string, 2> texts;
  std::uint64_t number = 0;
  std::size_t cells = 0;
};

using Span = std::pair<std::size_t, std::size_t>;

// The columns at which each run of other than blanks starts and ends.
std::vector<Span> spans_of(std::string_view line) {
  std::vector<Span> spans;
  std::size_t column = 0;
  for (const char letter : line) {
    if (!text::is_blank(letter) && (spans.empty() || spans.back().second != column))
      spans.emplace_back(column, column);
    column += letter == '\t' ? 8 - column % 8 : (letter & 0xc0) != 0x80;
    if (!text::is_blank(letter)) spans.back().second = column;
  }
  return spans;
}

// These two run on every line, and are written so that the compiler vectorises them.
std::uint32_t count_cells(std::string_view line) {
  const auto is_filled = [&](std::size_t i) { return static_cast<unsigned char>(line[i]) > ' '; };
  std::uint32_t cells = is_filled(0) ? 1 : 0;
  for (std::size_t i = 1; i < line.size(); ++i) cells += is_filled(i) > is_filled(i - 1) ? 1 : 0;
  return cells;
}

bool have_same_blanks(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  std::uint8_t differences = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    differences |= (a[i] != b[i] ? 1 : 0) & (std::min(a[i], b[i]) <= ' ' ? 1 : 0);
  return differences == 0;
}

// Which of the columns the cell starts or ends with; -1 for none.
std::ptrdiff_t flush_with(const Span& cell, const std::vector<Span>& columns) {
  const auto found = std::ranges::find_if(columns, [&](const Span& column) {
    return column.first == cell.first || column.second == cell.second;
  });
  return found == columns.end() ? -1 : found - columns.begin();
}

// Whether a cell has left its place, going by another line of the table: it is flush with another
// of that line's cells, or it was in line with a row that both files space alike.
bool has_moved(const LinePair& row, const LinePair& other) {
  const std::array cells = {spans_of(row.texts[0]), spans_of(row.texts[1])};
  const std::array columns = {spans_of(other.texts[0]), spans_of(other.texts[1])};
  const auto is_in_line = [&](std::size_t side) {
    return std::ranges::all_of(cells.at(side),
                               [&](const Span& cell) { return flush_with(cell, columns[0]) >= 0; });
  };
  const bool is_fixed = columns[0] == columns[1] && columns[0].size() > 1 &&
                        std::ranges::any_of(other.texts[0], text::is_digit) &&
                        (is_in_line(0) || is_in_line(1));
  for (std::size_t i = 0; i < cells[0].size() && cells[0].size() == cells[1].size(); ++i) {
    const auto [x, y] = std::pair(cells[0][i], cells[1][i]);
    const auto end_before = [&](std::size_t side) {
      return i == 0 ? 0 : cells.at(side)[i - 1].second;
    };
    // A longer number before it only pushes it along.
    if ((x.first < y.second && y.first < x.second) ||
        x.first - end_before(0) == y.first - end_before(1) ||
        (i > 0 && std::max(end_before(0), end_before(1)) >= std::min(x.first, y.first)))
      continue;
    const auto [from, to] = std::pair(flush_with(x, columns[0]), flush_with(y, columns[1]));
    if ((other.cells > row.cells && from != to && std::min(from, to) >= 0) ||
        (is_fixed && end_before(0) == end_before(1)))
      return true;
  }
  return false;
}

bool has_gap(std::string_view line) {
  return text::is_blank(line[0]) || line.find("  ") != line.npos || line.find('\t') != line.npos;
}

NextLine::result_type next_filled(const NextLine& next) {
  auto line = next();
  while (line && std::ranges::all_of(line->first, text::is_blank)) line = next();
  return line;
}

std::optional<LinePair> first_moved(const NextLine& a, const NextLine& b) {
  // The line before, the fuller lines above that, and a line that waits for one below.
  std::vector<LinePair> above(1);
  std::size_t depth = 0;
  LinePair row;
  std::optional<LinePair> waiting;
  while (true) {
    const auto x = next_filled(a);
    const auto y = next_filled(b);
    if (!x || !y) return std::nullopt;
    const std::string_view text = x->first;
    row.texts[0] = text;
    row.texts[1] = y->first;
    row.number = x->second;
    row.cells = count_cells(text);
    if (waiting && (row.cells > waiting->cells || row.number == waiting->number + 1) &&
        has_moved(*waiting, row))
      return waiting;
    if (waiting && row.cells > waiting->cells) waiting.reset();
    if (!have_same_blanks(text, y->first) && (has_gap(text) || has_gap(y->first))) {
      constexpr std::size_t kMostTried = 3;
      for (std::size_t i = depth - std::min(depth, kMostTried); i < depth; ++i) {
        if (has_moved(row, above[i])) return row;
      }
      if (!waiting) waiting = row;
    }
    while (depth > 0 && above[depth - 1].cells <= row.cells) --depth;
    above.resize(std::max(above.size(), depth + 1));
    std::swap(above[depth++], row);
  }
}

// Only the columns of a table have no key.
bool are_reordered(std::span<const Match> matches) {
  std::map<const Variable*, const Variable*> columns;
  for (const Match& match : matches) {
    if (match.a->key.empty()) columns[match.a] = match.b;
  }
  return !std::ranges::is_sorted(columns, {}, [](const auto& each) { return each.second; });
}

// The blanks and punctuation. Words and numbers are compared elsewhere, unless they are left out.
std::string outline_of(std::string_view line) {
  std::string outline;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char letter = line[i];
    const auto is_numeric = [&](std::size_t at) {
      return text::is_digit(text::byte_at(line, at)) || text::byte_at(line, at) == '*';
    };
    const bool is_content = text::is_ascii_letter(letter) || text::is_digit(letter) ||
                            letter == '_' ||
                            (std::string_view(".+-*").find(letter) != line.npos &&
                             (is_numeric(i - 1) || is_numeric(i + 1)));
    if (!is_content || !outline.ends_with('x')) outline += is_content ? 'x' : letter;
  }
  return outline;
}

std::optional<LinePair> first_respaced(const NextLine& a, const NextLine& b) {
  for (auto x = a(), y = b(); x || y; x = a(), y = b()) {
    if (x && y && (x->first == y->first || outline_of(x->first) == outline_of(y->first))) continue;
    return LinePair{{std::string(x ? x->first : "the end"), std::string(y ? y->first : "the end")},
                    (x ? x : y)->second};
  }
  return std::nullopt;
}

}  // namespace

std::optional<VariableResult> check_line_spacing(const Pair& pair, const Scope& scope) {
  const Dataset& a = *pair.a;
  const Dataset& b = *pair.b;
  const Selection& selection = scope.settings.selection;
  VariableResult result;
  result.name = "(spacing)";
  if (!a.open_lines || !b.open_lines || any_matches(selection.exclude, result.name) ||
      any_matches(selection.exclude, std::string("words")))
    return std::nullopt;
  result.dtype = DType::text;
  // Columns pair by name, but the cells of a short or commented row pair by position.
  if (a.has_other_lines && are_reordered(pair.matches)) {
    result.judgement = {
        .verdict = Verdict::different,
        .reason =
            "the columns have another order, and the lines outside the table may refer to them" +
            exclusion_hint({result.name})};
    return result;
  }
  // Lines that are compared in another order do not correspond.
  if (pair.is_reordered) return std::nullopt;
  const bool is_exact = scope.resolve_for_file().criteria.tolerance.exact && selection.only.empty();
  // No cell can move in a table whose rows all fill its header.
  if (!is_exact && !a.implied.empty() && a.has_header) return std::nullopt;
  const std::optional<LinePair> found =
      (is_exact ? first_respaced : first_moved)(a.open_lines(), b.open_lines());
  if (!found) return std::nullopt;
  const auto value = [](const std::string& text) {
    return Value{.dtype = DType::text, .exact = text};
  };
  result.location = "line " + std::to_string(found->number);
  result.judgement = {.verdict = Verdict::different,
                      .reason = (is_exact ? "the spacing or the punctuation differs"
                                          : "a value has moved to another column") +
                                exclusion_hint({result.name}),
                      .evidence = Place{0, value(found->texts[0]), value(found->texts[1])}};
  return result;
}

}  // namespace repdiff
