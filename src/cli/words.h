// Sorts the words of a command line into a command, options and paths, and says what was probably
// meant where one fits none.
#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace repdiff {

struct GivenOption {
  std::string name;
  std::optional<std::string> value{};
};

struct SortedWords {
  std::size_t command = 0;
  std::vector<GivenOption> options;
  std::vector<std::string> paths;
};

// The first of the commands has no name, and is a comparison. Throws Error, saying what is wrong
// and what to do.
SortedWords sort_words(const std::vector<std::string>& words, std::span<const CLI::App> commands);

// As words that CLI11 cannot mistake, each name and each value apart. Throws Error, with clearer
// refusals than CLI11's own.
std::vector<std::string> checked_options(const SortedWords& sorted,
                                         std::span<const CLI::App> commands);

}  // namespace repdiff
