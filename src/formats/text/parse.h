// Sorts a file's lines into groups, in one pass on all threads.
#pragma once

#include <string>
#include <vector>

#include "formats/read_options.h"
#include "formats/text/layout.h"
#include "formats/text/store.h"

namespace repdiff::text {

// The first two groups of every file. The others follow in the order of their first lines.
constexpr std::size_t kWordsGroup = 0;  // one column, with each line's pattern or mark
constexpr std::size_t kRowsGroup = 1;

// A line with more fields than this prints an array, and they share one column.
constexpr std::size_t kMostFields = 256;

struct Parsed {
  std::vector<LineGroup> groups;
  std::uint64_t ignored_lines;
};

// Throws NotText, or Error.
Parsed parse(Store& store, const Layout& layout, const ReadOptions& options);

}  // namespace repdiff::text
