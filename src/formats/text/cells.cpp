#include "formats/text/cells.h"

#include <algorithm>
#include <array>

#include "model/error.h"
#include "model/numeral.h"

namespace repdiff::text {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// The cell as C would print it, if it is a number.
std::string respelled(std::string_view cell, bool decimal_comma) {
  const char thousands = decimal_comma ? '.' : ',';
  std::string text(cell);
  if (has_thousands(cell, thousands)) std::erase(text, thousands);
  if (decimal_comma) std::ranges::replace(text, ',', '.');
  return text;
}

// 1,234 and 1.234 are each a decimal in one country and an integer in another.
bool is_ambiguous(std::string_view cell, char mark) {
  return std::ranges::count_if(cell, [](char c) { return c == '.' || c == ','; }) == 1 &&
         has_thousands(cell, mark);
}

}  // namespace

bool is_blank_line(std::string_view line) { return std::ranges::all_of(line, is_blank); }

bool names_delimiter(std::string_view line) {
  return line.size() == 5 && line.starts_with("sep=") && line.find_first_of(",;|\t") != kNone;
}

bool is_comment(std::string_view line) {
  line = trimmed(line);
  if (kCommentSigns.find(byte_at(line, 0)) == kNone) return false;
  // What a spreadsheet puts in a cell that has no value.
  constexpr std::array kErrors = {"#N/A", "#DIV/0!", "#NUM!", "#VALUE!", "#REF!", "#NAME?"};
  return std::ranges::none_of(kErrors, [&](const char* error) { return line.starts_with(error); });
}

bool has_decimal_comma(std::string_view cell) {
  return cell.find(',') != kNone && numeral_of(respelled(cell, true)).form == Numeral::decimal;
}

bool has_thousands(std::string_view cell, char mark) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  std::size_t at = cell.find_first_not_of("0123456789");
  if (at == 0 || at > 3 || cell[at] != mark || cell.front() == '0') return false;
  const auto is_group = [&] {
    return byte_at(cell, at) == mark && is_digit(byte_at(cell, at + 1)) &&
           is_digit(byte_at(cell, at + 2)) && is_digit(byte_at(cell, at + 3));
  };
  while (is_group()) at += 4;
  return at == cell.size() || (cell[at] == (mark == ',' ? '.' : ',') &&
                               cell.find_first_not_of("0123456789", at + 1) == kNone);
}

void Cells::add(std::string_view cell) {
  cell = trimmed(cell);
  // Without an early exit, so that it is vectorised.
  unsigned char least = 0xff;
  for (const char byte : cell) least = std::min(least, static_cast<unsigned char>(byte));
  if (least <= ' ') {
    std::string& spaced = rewritten_.emplace_back();
    for (const char byte : cell) {
      if (!is_blank(byte) || spaced.back() != ' ') spaced += is_blank(byte) ? ' ' : byte;
    }
    cell = spaced;
  }
  cells_.push_back(cell);
}

bool Cells::take_quoted(std::string_view line, std::size_t& at) {
  std::string& cell = rewritten_.emplace_back();
  while (byte_at(line, at) == '"') {
    const std::size_t close = line.find('"', at + 1);
    if (close == kNone) return false;
    cell += line.substr(at + 1, close - at - 1);
    at = close + 1;
    if (byte_at(line, at) == '"') cell += '"';
  }
  add(cell);
  return true;
}

bool Cells::split(std::string_view line, const Dialect& dialect) {
  cells_.clear();
  rewritten_.clear();
  if (dialect.fields_only) {
    tokens_.split(line);
    const bool is_row = !tokens_.has_words();
    cells_.swap(tokens_.fields);
    return is_row;
  }
  const bool blanks = dialect.delimiter == ' ';
  const auto skip_blanks = [&](std::size_t at) {
    while (is_blank(byte_at(line, at)) && (blanks || line[at] != dialect.delimiter)) ++at;
    return at;
  };
  if (blanks) line = trimmed(line);
  for (std::size_t at = 0; at <= line.size(); ++at) {
    at = skip_blanks(at);
    const std::size_t start = at;
    const bool in_quotes = byte_at(line, at) == '"';
    if (in_quotes && !take_quoted(line, at)) return false;
    const std::size_t rest = at;
    at = blanks ? line.find_first_of(" \t\f\v", at) : line.find(dialect.delimiter, at);
    at = std::min(at, line.size());
    if (!in_quotes) {
      add(line.substr(start, at - start));
    } else if (!trimmed(line.substr(rest, at - rest)).empty()) {
      return false;
    }
  }
  return true;
}

void Cells::respell_numbers(const Dialect& dialect) {
  if (dialect.fields_only ||
      (dialect.delimiter == ',' && !dialect.decimal_comma && rewritten_.empty()))
    return;
  // Where no cell has shown the decimal mark, semicolons suggest that it is the comma.
  const bool is_open = !dialect.decimal_comma && !dialect.decimal_point;
  const bool likely_comma = is_open && dialect.delimiter == ';';
  for (std::string_view& cell : cells_) {
    if (dialect.decimal_comma && is_ambiguous(cell, '.')) {
      throw Error("\"" + std::string(cell) +
                  "\" is ambiguous, since this table has decimal commas: its point may mark "
                  "thousands. Save it without thousands marks, and with one kind of decimal mark");
    }
    // The cell may be an integer with a thousands mark, so it must be equal.
    if (likely_comma && is_ambiguous(cell, '.')) cell = rewritten_.emplace_back(in_full(cell));
    if (cell.find(',') == kNone && !(dialect.decimal_comma && has_thousands(cell, '.'))) continue;
    if (is_open && !likely_comma && is_ambiguous(cell, ',')) continue;
    const bool is_decimal = is_open && dialect.delimiter != ',' && has_decimal_comma(cell);
    std::string number = respelled(cell, dialect.decimal_comma || is_decimal);
    if (numeral_of(number).is_finite()) cell = rewritten_.emplace_back(std::move(number));
  }
}

std::string Cells::joined(const Dialect& dialect) const {
  std::size_t count = cells_.size();
  while (count > 0 && cells_[count - 1].empty()) --count;
  std::string line;
  for (std::size_t i = 0; i < count; ++i)
    line.append(i == 0 ? "" : dialect.delimiter == ',' ? "," : ", ").append(cells_[i]);
  return line;
}

bool Cells::are_empty() const {
  return std::ranges::all_of(cells_, [](std::string_view cell) { return cell.empty(); });
}

}  // namespace repdiff::text
