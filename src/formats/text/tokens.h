// Takes a line of free-form text apart into its words and its fields.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace repdiff::text {

// What stands in a pattern for a field, and for a whole row or header of a table. Text holds none
// of these bytes.
constexpr std::string_view kFieldMark = "\x01";
constexpr std::string_view kRowMark = "\x02";
constexpr std::string_view kHeaderMark = "\x03";

// Between them, the pattern and the fields hold every byte of the line but its spacing.
struct Tokens {
  // The words, punctuation and field marks, each followed by one blank.
  std::string pattern;
  // What varies from line to line: numbers, Fortran's stars, and labels that start with a digit,
  // such as dates. They view the line.
  std::vector<std::string_view> fields;

  void split(std::string_view line);
  bool has_words() const { return pattern.size() > 2 * fields.size(); }
};

// The tokens of a pattern, which they view.
std::vector<std::string_view> words_of(std::string_view pattern);

// Whether the token is a word, and not punctuation or a mark.
bool is_word(std::string_view token);

}  // namespace repdiff::text
