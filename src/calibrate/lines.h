// Finds the lines of a log that two good runs do not print alike: dates, hosts, paths, and lists
// whose length depends on rounding.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "dataset/dataset.h"

namespace repdiff {

// Regular expressions for --ignore-lines, with which the words of the two logs agree. None if that
// would lose results.
std::vector<std::string> varying_lines(const Dataset& a, const Dataset& b);

// The same, if the words of the two logs differ only in the names of days and months. Else none.
std::vector<std::string> date_lines(const Dataset& a, const Dataset& b);

// It matches the lines that have the words of this one, with any numbers, dates and spacing. Empty
// for a line without words.
std::string expression_like(std::string_view line);

// Puts one expression in place of all those of expression_like() that differ only in the words
// before their first number.
void join_expressions(std::span<std::string> expressions);

}  // namespace repdiff
