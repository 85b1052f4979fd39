// Sorts the words of a command line into a command, options and paths, and says what was probably
// meant where one fits none.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace repdiff {

struct OptionSyntax {
  // With their dashes.
  std::vector<std::string> names;
  // As --help shows it; empty for a switch.
  std::string value;
  bool repeatable = false;
};

struct CommandSyntax {
  // Empty for the first, which is a comparison.
  std::string name;
  std::vector<OptionSyntax> options;
};

struct SortedWords {
  std::size_t command = 0;
  // Each name, and each value, is a word of its own.
  std::vector<std::string> options;
  std::vector<std::string> paths;
};

// Throws Error, saying what is wrong and what to do.
SortedWords sort_words(const std::vector<std::string>& words,
                       std::span<const CommandSyntax> commands);

}  // namespace repdiff
