#include "formats/text/tokens.h"

#include <strings.h>

#include "model/numeral.h"

namespace repdiff::text {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00a0";

// The bytes of a sign such as ±, ° or ≈ in UTF-8; 0 for anything else.
std::size_t symbol_size(std::string_view line, std::size_t at) {
  const auto continues = [&](std::size_t n) { return (byte_at(line, at + n) & 0xc0) == 0x80; };
  if (line[at] == '\xc2' && continues(1)) return 2;
  return line[at] == '\xe2' && continues(1) && continues(2) ? 3 : 0;
}

bool is_letter(std::string_view line, std::size_t at) {
  const char byte = byte_at(line, at);
  return is_ascii_letter(byte) || byte == '_' || ((byte & 0x80) != 0 && symbol_size(line, at) == 0);
}

bool is_letter_or_digit(std::string_view line, std::size_t at) {
  return is_digit(byte_at(line, at)) || is_letter(line, at);
}

// A run of letters and digits, and of `joints` that a digit follows.
std::size_t end_of_run(std::string_view line, std::size_t at, std::string_view joints) {
  while (is_ascii_letter(byte_at(line, at)) || is_letter_or_digit(line, at) ||
         (is_digit(byte_at(line, at + 1)) && joints.find(line[at]) != std::string_view::npos)) {
    ++at;
  }
  return at;
}

std::size_t end_of_digits(std::string_view line, std::size_t at) {
  while (is_digit(byte_at(line, at))) ++at;
  return at;
}

std::size_t end_of_punctuation(std::string_view line, std::size_t at) {
  // A terminal's colour code must not stick to the number after it.
  if (line.substr(at).starts_with("\x1b[")) {
    const std::size_t last = line.find_first_not_of("0123456789;", at + 2);
    if (is_ascii_letter(byte_at(line, last))) return last + 1;
  }
  return at + std::max<std::size_t>(symbol_size(line, at), 1);
}

// Whether a numeral that ends at `end` only starts a version, a date, a time or an ID. A unit, as
// in 1.5ms, and the next number, as in 1.0-2.0, leave it a number.
bool starts_label(const Numeral& numeral, std::string_view line, std::size_t end) {
  const char next = byte_at(line, end);
  if (is_letter_or_digit(line, end)) {
    const std::string_view rest = line.substr(end, end_of_run(line, end, "") - end);
    return rest.find_first_of("0123456789") != std::string_view::npos;
  }
  if (!is_digit(byte_at(line, end + 1))) return false;
  if (next == '.') return true;
  if (numeral.form != Numeral::integer) return false;
  const std::size_t after = end_of_digits(line, end + 1);
  if (next == ':') return numeral.whole.size() <= 2 && after == end + 3;
  return next == '-' && byte_at(line, after) == '-' && is_digit(byte_at(line, after + 1));
}

// Where the field that starts at `at` ends; `at` if none does.
std::size_t end_of_field(std::string_view line, std::size_t at) {
  const char first = static_cast<char>(line[at] | 0x20);
  if (first == '=' || (is_ascii_letter(first) && first != 'i' && first != 'n')) return at;
  const Numeral numeral = scan_numeral(line.substr(at));
  const std::size_t end = at + numeral.size;
  const char before = at > 0 ? line[at - 1] : ' ';
  if (numeral.form == Numeral::none) return is_digit(line[at]) ? end_of_run(line, at, ".") : at;
  if (numeral.form == Numeral::stars) {
    const bool alone = is_blank(before) && (end == line.size() || is_blank(line[end]));
    return alone || numeral.size > 2 ? end : at;
  }
  // A row of dots leads up to a number, and the plus of x+1 is no sign.
  if (line[at] == '.' && before == '.') return at;
  if (line[at] == '+' &&
      (is_ascii_letter(before) || (is_digit(before) && numeral.form == Numeral::integer))) {
    return at;
  }
  if (!numeral.is_finite() || end == line.size() || is_blank(line[end])) return end;
  // If that comma is a decimal one, the sign must not be lost with the zero.
  if (numeral.negative && numeral.body == "0" && line[end] == ',' &&
      is_digit(byte_at(line, end + 1))) {
    return end_of_digits(line, end + 1);
  }
  return starts_label(numeral, line, end) ? end_of_run(line, end, ".:-") : end;
}

bool is_version(std::string_view word) {
  return word.size() == 7 && ::strncasecmp(word.data(), "version", 7) == 0;
}

// Where the string that starts at `at` is closed; the end of the line if it is not.
std::size_t closing_quote(std::string_view line, std::size_t at) {
  const char quote = line[at];
  for (++at; at < line.size() && line[at] != quote; ++at) at += line[at] == '\\' ? 1 : 0;
  return std::min(at, line.size());
}

}  // namespace

void Tokens::split(std::string_view line, Syntax syntax) {
  pattern.clear();
  fields.clear();
  has_letters = false;
  if (syntax == Syntax::indented && is_blank(byte_at(line, 0)))
    pattern = "<indent:" + std::to_string(line.find_first_not_of(" \t")) + "> ";
  // Version 1.10 is not version 1.1.
  bool after_version = false;
  for (std::size_t at = 0, end = 0; at < line.size(); at = end) {
    end = at + 1;
    if (is_blank(line[at])) continue;
    if (line.substr(at).starts_with(kNoBreakSpace)) {
      end = at + kNoBreakSpace.size();
      continue;
    }
    if (syntax != Syntax::printed && (line[at] == '"' || line[at] == '\'')) {
      has_letters = true;
      end = closing_quote(line, at);
      pattern.append({line[at], ' '}).append(line.substr(at + 1, end - at - 1)).push_back(' ');
      if (end++ < line.size()) pattern.append({line[at], ' '});
      continue;
    }
    end = end_of_field(line, at);
    if (end > at && !after_version) {
      fields.push_back(line.substr(at, end - at));
      pattern += kFieldMark.front();
    } else if (end > at || is_letter(line, at)) {
      if (end == at) end = end_of_run(line, at, ".");
      pattern += line.substr(at, end - at);
      has_letters = true;
      after_version = is_version(line.substr(at, end - at));
    } else {
      end = end_of_punctuation(line, at);
      pattern += line.substr(at, end - at);
    }
    pattern += ' ';
  }
}

bool UnquotedStrings::holds_string(std::string_view line, Syntax syntax) {
  if (syntax == Syntax::structured) {
    bool is_string = is_open();
    for (std::size_t at = 0;; at += 3, is_string = true) {
      at = is_open() ? line.find(quotes_, at)
                     : std::min(line.find(R"(""")", at), line.find("'''", at));
      if (at == line.npos) return is_string;
      quotes_ = is_open() ? "" : line.substr(at, 3);
    }
  }
  const std::size_t indent = line.find_first_not_of(" \t");
  if (is_open() && indent > block_indent_) return true;
  block_indent_ = line.npos;
  // What is left after dashes and a key, and before a comment.
  std::string_view value = line.substr(0, std::min(line.find(" #"), line.size()));
  while (value.starts_with(' ') || value.starts_with("- ")) value.remove_prefix(1);
  const std::size_t key_indent = value.data() - line.data();
  const std::size_t colon = value.find(": ");
  if (value.find_first_of("[{") < colon) return false;
  if (colon != line.npos)
    value.remove_prefix(std::min(value.find_first_not_of(' ', colon + 1), value.size()));
  if (value.starts_with('|') || value.starts_with('>'))
    block_indent_ = colon == line.npos ? indent : key_indent;
  if (value.find_first_of("[{") == 0 || value.ends_with(':')) return false;
  Tokens tokens;
  tokens.split(value);
  // "0.3 eV" is a number with a unit.
  return tokens.has_letters && !tokens.pattern.starts_with(kFieldMark);
}

bool is_word(std::string_view token) { return is_letter_or_digit(token, 0); }

}  // namespace repdiff::text
