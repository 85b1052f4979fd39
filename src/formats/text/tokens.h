// Takes a line of free-form text apart into its words and its fields.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/line_pattern.h"

namespace repdiff::text {

// Files that are written for programs to read have values in full precision, and strings in which
// every byte counts.
enum class Syntax : std::uint8_t { printed, structured, indented };

// Between them, the pattern and the fields hold every byte of the line but its spacing.
struct Tokens {
  std::string pattern;
  // What varies from line to line: numbers, Fortran's stars, and labels that start with a digit,
  // such as dates. They view the line.
  std::vector<std::string_view> fields;

  // Whether there is a word, and not just fields and punctuation.
  bool has_letters = false;

  void split(std::string_view line, Syntax syntax = Syntax::printed);
  bool has_words() const { return pattern.size() > 2 * fields.size(); }
};

// Finds the lines of TOML and YAML that hold strings without quotes on that line.
class UnquotedStrings {
 public:
  // Whether the line holds such a string. Call it with each line in turn.
  bool holds_string(std::string_view line, Syntax syntax);
  bool is_open() const { return !quotes_.empty() || block_indent_ != std::string_view::npos; }

 private:
  std::string quotes_;
  std::size_t block_indent_ = std::string_view::npos;
};

// Whether the token is a word, and not punctuation or a mark.
bool is_word(std::string_view token);

}  // namespace repdiff::text
