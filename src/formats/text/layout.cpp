#include "formats/text/layout.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "formats/text/source.h"
#include "model/numeral.h"

namespace repdiff::text {
namespace {

struct Line {
  std::string_view text;
  std::uint32_t number;
  bool comment;
};
using Sample = std::vector<Line>;

Sample sample_of(std::string_view start, const LineFilter& filter) {
  constexpr std::size_t kLines = 500;
  constexpr std::size_t kBytes = std::size_t{1} << 17;
  constexpr std::size_t kLongestRow = std::size_t{1} << 22;
  Sample sample;
  std::size_t counted = 0;
  std::size_t bytes = 0;
  Lines lines(start);
  while (const std::optional<std::string_view> line = lines.next_row()) {
    if (line->size() > kLongestRow || is_blank_line(*line) || filter.drops(*line)) continue;
    if (lines.number() == 1 && names_delimiter(*line)) continue;
    sample.push_back({*line, lines.number(), is_comment(*line)});
    if (sample.back().comment) continue;
    bytes += line->size();
    if (++counted == kLines || (bytes > kBytes && counted >= 8)) break;
  }
  return sample;
}

bool is_value(std::string_view cell) {
  return numeral_of(cell).form != Numeral::none || has_decimal_comma(cell) ||
         has_thousands(cell, ',');
}

// "loss=0.5" and "1.5 ms" belong to a log. As cells they would have to match to the last digit.
bool hides_decimal(std::string_view cell) {
  if (is_value(cell)) return false;
  Tokens tokens;
  tokens.split(cell);
  return std::ranges::any_of(tokens.fields, [](std::string_view field) {
    return numeral_of(field).form == Numeral::decimal;
  });
}

bool is_separator_line(std::string_view line) {
  return line.find_first_not_of("-=_+|:,; \t") == std::string_view::npos;
}

// The sample, read in one dialect.
class DialectTrial {
 public:
  // With a width of 0, the commonest width is taken.
  DialectTrial(const Sample& sample, const Dialect& dialect, std::size_t width = 0)
      : sample_(sample), layout_{dialect, width} {
    std::map<std::size_t, std::vector<std::size_t>> by_width;
    for (std::size_t i = 0; i < sample.size(); ++i) {
      if (sample[i].comment || !cells_.split(sample[i].text, dialect)) continue;
      if (!std::ranges::any_of(cells_.all(), is_value)) continue;
      if (dialect.delimiter != ' ' && cells_.all().size() < 2) continue;
      by_width[cells_.all().size()].push_back(i);
    }
    for (auto& [cells, rows] : by_width) {
      if (width != 0 ? cells != width : rows.size() < rows_.size()) continue;
      layout_.width = cells;
      rows_ = std::move(rows);
    }
    if (rows_.empty()) return;
    split(sample[rows_.front()]);
    ends_in_delimiter_ = cells_.all().back().empty();
    find_header();
    layout_.has_broken_rows = std::ranges::any_of(sample, [](const Line& line) {
      return line.text.find_first_of("\r\n") != std::string_view::npos;
    });
  }

  const Layout& layout() const { return layout_; }

  // The number of lines in the table; 0 if the dialect fits poorly.
  std::size_t score() {
    if (rows_.empty()) return 0;
    const std::size_t in_table = rows_.size() + (layout_.header_line != 0 ? 1 : 0);
    std::size_t above = 0;
    std::size_t below = 0;
    for (std::size_t i = 0; i < sample_.size(); ++i) {
      if (sample_[i].comment ||
          (!layout_.dialect.fields_only && split(sample_[i]) && cells_.are_empty()))
        continue;
      ++(i < rows_.front() ? above : below);
    }
    const bool prevails = in_table >= below - rows_.size() + above / 4;
    return prevails && (layout_.dialect.fields_only || has_plausible_words()) ? in_table : 0;
  }

  void settle_decimal_mark() {
    bool has_points = false;
    for (const std::size_t row : rows_) {
      split(sample_[row]);
      for (const std::string_view cell : cells_.all()) {
        has_points |= numeral_of(cell).form == Numeral::decimal && !has_thousands(cell, '.');
        if (!has_decimal_comma(cell)) continue;
        if (!has_thousands(cell, ',')) {
          layout_.dialect.decimal_comma = true;
        } else if (layout_.ambiguous_cell.empty()) {
          layout_.ambiguous_cell = cell;
        }
      }
    }
    // Beside decimal points, a cell such as 1,10 is a list.
    if (has_points && layout_.dialect.delimiter != ';') layout_.dialect.decimal_comma = false;
    // Semicolons are the usual delimiter where the comma is the decimal mark.
    if (layout_.dialect.delimiter == ';' && !has_points && !layout_.ambiguous_cell.empty())
      layout_.dialect.decimal_comma = true;
    layout_.dialect.decimal_point = has_points && !layout_.dialect.decimal_comma;
    if (layout_.dialect.decimal_comma || has_points) layout_.ambiguous_cell.clear();
  }

  // Whether two columns of integers are rather one of decimals, such as 1,05 and -0,5.
  bool splits_decimals() {
    if (layout_.dialect.delimiter != ',' || layout_.width != 2 || layout_.header_line != 0)
      return false;
    bool shows_it = false;
    for (const std::size_t row : rows_) {
      split(sample_[row]);
      const std::string_view fraction = cells_.all()[1];
      if (!is_digit(byte_at(fraction, 0)) || !has_decimal_comma(joined_cells())) return false;
      shows_it |= cells_.all()[0] == "-0" || (fraction.size() > 1 && fraction[0] == '0');
    }
    return shows_it;
  }

 private:
  bool split(const Line& line) { return cells_.split(line.text, layout_.dialect); }

  std::string joined_cells() const {
    return std::string(cells_.all()[0]) + "," + std::string(cells_.all()[1]);
  }

  // Leaves the names in cells_.
  bool could_be_header(const Line& line) {
    Dialect dialect = layout_.dialect;
    dialect.fields_only = false;
    std::string_view text = line.text;
    // The # of "#,name" is a name itself.
    if (line.comment) text.remove_prefix(text.find_first_of(kCommentSigns) + 1);
    if (!cells_.split(text, dialect)) return false;
    const auto& names = cells_.all();
    if (names.size() != layout_.width &&
        !(ends_in_delimiter_ && names.size() > 1 && names.size() + 1 == layout_.width)) {
      return false;
    }
    const auto has_word = [](std::string_view name) {
      return std::ranges::any_of(name,
                                 [](char c) { return is_ascii_letter(c) || (c & 0x80) != 0; });
    };
    // A spreadsheet pads its title with empty cells.
    return std::any_of(names.begin() + (names.size() > 1 ? 1 : 0), names.end(), has_word) &&
           std::ranges::none_of(names, is_value);
  }

  // The header is just above the first row, or above a line of dashes or of units there.
  void find_header() {
    const Line* header = nullptr;
    const Line* lowest = nullptr;
    bool in_brackets = false;
    for (std::size_t i = rows_.front(); i-- > 0;) {
      const Line& line = sample_[i];
      if (header == nullptr) {
        if (!could_be_header(line)) {
          if (line.comment || is_separator_line(line.text)) continue;
          return;
        }
        lowest = &line;
      } else {
        // With blanks as the delimiter, or in a comment, any title of as many words looks like a
        // header.
        const bool is_loose = line.comment || header->comment || layout_.dialect.delimiter == ' ';
        if ((is_loose && !in_brackets) || line.number + 1 != header->number ||
            !could_be_header(line)) {
          break;
        }
      }
      header = &line;
      in_brackets = cells_.all().back().starts_with('(') || cells_.all().back().starts_with('[');
    }
    if (header == nullptr || !could_be_header(*header)) return;
    layout_.header_line = header->number;
    layout_.heading_lines = sample_[rows_.front()].number - 1;
    layout_.names.assign(cells_.all().begin(), cells_.all().end());
    layout_.names.resize(layout_.width);
    while (header++ != lowest) add_units(*header);
  }

  void add_units(const Line& line) {
    could_be_header(line);
    layout_.units.resize(layout_.width);
    for (std::size_t i = 0; i < cells_.all().size(); ++i)
      layout_.units[i].append(layout_.units_lines > 0 ? ", " : "").append(cells_.all()[i]);
    ++layout_.units_lines;
  }

  // Whether the cells that are not numbers look like data, and not like the words of a log.
  bool has_plausible_words() {
    constexpr std::size_t kTooManyForALog = 250;
    std::map<std::size_t, std::set<std::string>> words;
    std::size_t hiding = 0;
    for (const std::size_t row : rows_) {
      split(sample_[row]);
      const auto& cells = cells_.all();
      const bool has_quotes = sample_[row].text.find('"') != std::string_view::npos;
      if (!has_quotes && std::ranges::any_of(cells, hides_decimal)) ++hiding;
      for (std::size_t column = 0; column < cells.size(); ++column) {
        if (!cells[column].empty() && !is_value(cells[column]))
          words[column].emplace(cells[column]);
      }
    }
    if (2 * hiding > rows_.size()) return false;
    const auto any_column = [&](auto test) {
      return std::ranges::any_of(words, [&](const auto& each) { return test(each.second.size()); });
    };
    if (!is_blank(layout_.dialect.delimiter) || words.empty()) return true;
    const bool headed = layout_.header_line != 0;
    if (layout_.dialect.delimiter == ' ' && repeats_a_word()) return false;
    return headed || any_column([](std::size_t kinds) { return kinds > kTooManyForALog; });
  }

  // Whether a column has the same word in every row, as "loss" in "step 1 loss 0.5".
  bool repeats_a_word() {
    split(sample_[rows_.front()]);
    std::vector<std::string> constant(cells_.all().begin(), cells_.all().end());
    for (const std::size_t row : rows_) {
      split(sample_[row]);
      for (std::size_t column = 0; column < constant.size(); ++column) {
        if (constant[column] != cells_.all()[column]) constant[column] = "0";
      }
    }
    return !std::ranges::all_of(constant, is_value);
  }

  const Sample& sample_;
  Layout layout_;
  Cells cells_;
  // Rows may end in a delimiter even where the header does not.
  bool ends_in_delimiter_ = false;
  // The sample's lines that have the table's width, and a number.
  std::vector<std::size_t> rows_;
};

}  // namespace

Layout find_layout(std::string_view start, const LineFilter& filter, bool is_named_tsv) {
  // The first wins a tie.
  constexpr std::array<Dialect, 6> kDialects = {
      {{.fields_only = true}, {';'}, {'\t'}, {','}, {'|'}, {' '}}};
  const Sample sample = sample_of(start, filter);
  const bool has_tabs = start.find('\t') != std::string_view::npos;
  const bool only_tabs = is_named_tsv && has_tabs;
  Layout best{.dialect = {only_tabs ? '\t' : ' '}};
  std::size_t best_score = 0;
  for (const Dialect& dialect : kDialects) {
    if (only_tabs && dialect.delimiter != '\t') continue;
    DialectTrial trial(sample, dialect);
    const std::size_t score = trial.splits_decimals() ? 0 : trial.score();
    // Only tabs show where a later row has an empty cell.
    const bool wins_tie =
        dialect.delimiter == '\t' && best.dialect.fields_only && trial.layout().width == best.width;
    if (score < best_score + (wins_tie ? 0 : 1)) continue;
    trial.settle_decimal_mark();
    best = trial.layout();
    best_score = score;
    if (score == sample.size() && !(dialect.fields_only && has_tabs)) break;
  }
  return best;
}

bool are_alike(const Layout& a, const Layout& b) {
  if (a.syntax != b.syntax) return false;
  if ((a.header_line != 0) != (b.header_line != 0)) return false;
  if (a.width == 0 && a.dialect.delimiter != b.dialect.delimiter) return false;
  return a.header_line != 0 || a.width == b.width;
}

Layout layout_like(const Layout& model, std::string_view start, const LineFilter& filter) {
  if (model.header_line == 0)
    return {.dialect = model.dialect,
            .width = model.width,
            .has_broken_rows = model.has_broken_rows,
            .syntax = model.syntax};
  const Sample sample = sample_of(start, filter);
  Layout own = DialectTrial(sample, model.dialect, model.width).layout();
  if (own.header_line != 0) return own;
  // The rows that would show where the header is may be missing.
  Cells cells;
  for (const Line& line : sample) {
    if (cells.split(line.text, {model.dialect.delimiter}) &&
        std::ranges::equal(cells.all(), model.names)) {
      return {.dialect = model.dialect,
              .width = model.width,
              .header_line = line.number,
              .names = model.names,
              .heading_lines = line.number};
    }
  }
  return own;
}

}  // namespace repdiff::text
