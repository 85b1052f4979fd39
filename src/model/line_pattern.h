// What is left of a line of text without its numbers: its words, punctuation and marks, each
// followed by one blank.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace repdiff::text {

// What stands for a field, and for each kind of line that a table's columns hold. Text has none of
// these bytes.
constexpr std::string_view kFieldMark = "\x01";
constexpr std::string_view kRowMark = "\x02";
constexpr std::string_view kHeaderMark = "\x03";
constexpr std::string_view kUnitsMark = "\x04";
constexpr std::string_view kEmptyRowMark = "\x05";

// Each of these starts a comment.
constexpr std::string_view kCommentSigns = "#%!";

// The tokens of a pattern, which they view.
inline std::vector<std::string_view> words_of(std::string_view pattern) {
  std::vector<std::string_view> words;
  while (!pattern.empty()) {
    words.push_back(pattern.substr(0, pattern.find(' ')));
    pattern.remove_prefix(std::min(words.back().size() + 1, pattern.size()));
  }
  return words;
}

}  // namespace repdiff::text
