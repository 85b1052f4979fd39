#include "compare/printed/line_spacing.h"

#include <algorithm>
#include <array>

#include "formats/text/text.h"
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

// Whether a cell of a short row is flush with one cell of a fuller row in A, and another in B.
bool has_moved(const LinePair& row, const LinePair& fuller) {
  const std::array cells = {spans_of(row.texts[0]), spans_of(row.texts[1])};
  const std::array columns = {spans_of(fuller.texts[0]), spans_of(fuller.texts[1])};
  for (std::size_t i = 0; i < cells[0].size() && cells[0].size() == cells[1].size(); ++i) {
    const auto column = [&](std::size_t side) {
      const auto found = std::ranges::find_if(columns.at(side), [&](const Span& span) {
        return span.first == cells.at(side)[i].first || span.second == cells.at(side)[i].second;
      });
      return found == columns.at(side).end() ? -1 : found - columns.at(side).begin();
    };
    const auto gap = [&](const std::vector<Span>& all) {
      return all[i].first - (i == 0 ? 0 : all[i - 1].second);
    };
    const bool overlaps =
        cells[0][i].first < cells[1][i].second && cells[1][i].first < cells[0][i].second;
    if (!overlaps && gap(cells[0]) != gap(cells[1]) && column(0) != column(1) &&
        std::min(column(0), column(1)) >= 0)
      return true;
  }
  return false;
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

std::optional<LinePair> first_moved(const TextFile::NextLine& a, const TextFile::NextLine& b) {
  const auto next_filled = [](const TextFile::NextLine& next) {
    auto line = next();
    while (line && std::ranges::all_of(line->first, text::is_blank)) line = next();
    return line;
  };
  // The nearest fuller lines above, and a line that waits for one below.
  std::vector<LinePair> above(1);
  std::size_t depth = 0;
  std::optional<LinePair> waiting;
  while (true) {
    const auto x = next_filled(a);
    const auto y = next_filled(b);
    if (!x || !y) return std::nullopt;
    const std::string_view text = x->first;
    const std::size_t cells = count_cells(text);
    while (depth > 0 && above[depth - 1].cells <= cells) --depth;
    above.resize(std::max(above.size(), depth + 1));
    LinePair& row = above[depth++];
    row.texts[0] = text;
    row.texts[1] = y->first;
    row.number = x->second;
    row.cells = cells;
    if (waiting && cells > waiting->cells) {
      if (has_moved(*waiting, row)) return waiting;
      waiting.reset();
    }
    const auto has_gap = [](std::string_view line) {
      return text::is_blank(line[0]) || line.find("  ") != line.npos ||
             line.find('\t') != line.npos;
    };
    if (have_same_blanks(text, y->first) || !(has_gap(text) || has_gap(y->first))) continue;
    if (depth > 1 && has_moved(row, above[depth - 2])) return row;
    if (!waiting) waiting = row;
  }
}

// The blanks and punctuation. Words and numbers are compared elsewhere, unless they are left out.
std::string outline_of(std::string_view line) {
  std::string outline;
  for (const char letter : line) {
    const bool is_content = text::is_ascii_letter(letter) || text::is_digit(letter) ||
                            std::string_view(".+-_*").find(letter) != line.npos;
    if (!is_content || !outline.ends_with('x')) outline += is_content ? 'x' : letter;
  }
  return outline;
}

std::optional<LinePair> first_respaced(const TextFile::NextLine& a, const TextFile::NextLine& b) {
  for (auto x = a(), y = b(); x || y; x = a(), y = b()) {
    if (x && y && (x->first == y->first || outline_of(x->first) == outline_of(y->first))) continue;
    return LinePair{{std::string(x ? x->first : "the end"), std::string(y ? y->first : "the end")},
                    (x ? x : y)->second};
  }
  return std::nullopt;
}

}  // namespace

std::optional<VariableResult> compare_spacing(const Input& a, const Input& b, const Scope& scope) {
  const Selection& selection = scope.settings.selection;
  VariableResult result;
  result.name = "spacing";
  if (a.text() == nullptr || b.text() == nullptr || any_matches(selection.exclude, result.name) ||
      any_matches(selection.exclude, std::string("words")))
    return std::nullopt;
  const bool is_exact = scope.ruling_for_file().terms.tolerance.exact && selection.only.empty();
  // A table that implies its words has only full rows.
  if (!is_exact && !a.contents().implied.empty()) return std::nullopt;
  const std::optional<LinePair> found =
      (is_exact ? first_respaced : first_moved)(a.text()->lines(), b.text()->lines());
  if (!found) return std::nullopt;
  const auto value = [](const std::string& text) {
    return Value{.dtype = DType::text, .exact = text};
  };
  result.dtype = DType::text;
  result.location = "line " + std::to_string(found->number);
  result.judgement = {.verdict = Verdict::different,
                      .reason = (is_exact ? "the spacing or the punctuation differs"
                                          : "a value has moved to another column") +
                                exclusion_hint({result.name}),
                      .evidence = Place{0, value(found->texts[0]), value(found->texts[1])}};
  return result;
}

}  // namespace repdiff
