// Names for the variables of a text file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace repdiff::text {

struct Name {
  std::string own;
  // How its line starts, to tell it from a field of the same name in other lines. May be empty.
  std::string line{};
};

// For each field of a pattern, from the words that lead up to it.
std::vector<Name> field_names(std::string_view pattern);

// How a line starts; empty if it has no words.
std::string first_phrase(std::string_view pattern);

// The line's cells, if it is a header for so many columns; else none.
std::vector<Name> header_names(std::string_view line, std::size_t columns);

// "loss" where that is unique, else "epoch: loss", else "epoch: loss (2)".
std::vector<std::string> unique_names(const std::vector<Name>& names);

}  // namespace repdiff::text
