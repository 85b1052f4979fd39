// Sorts the words of a command line into a command, options and paths, and says what was probably
// meant where one fits none.
#pragma once

#include <CLI/CLI.hpp>
#include <span>
#include <string>
#include <vector>

namespace repdiff {

struct SortedWords {
  std::size_t command = 0;
  // Each name, and each value, is a word of its own.
  std::vector<std::string> options;
  std::vector<std::string> paths;
};

// The first of the commands has no name, and is a comparison. Throws Error, saying what is wrong
// and what to do.
SortedWords sort_words(const std::vector<std::string>& words, std::span<const CLI::App> commands);

}  // namespace repdiff
