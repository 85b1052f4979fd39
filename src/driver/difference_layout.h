// What a difference file holds: its dimensions, variables and attributes, and whose values they
// are.
#pragma once

#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "adapt/pair.h"
#include "formats/netcdf/writer.h"
#include "model/result.h"

namespace repdiff {

// The global attribute `source` of every difference file.
constexpr std::string_view kDifferenceSource = "repdiff --diff";

struct DifferenceLayout {
  struct Content {
    // Which of the header's arrays holds it.
    std::size_t array;
    const Variable* a;
    // Null for a copy of A's values.
    const Variable* b;
    double fill;
    // The array that flags its mismatches, if it has any.
    std::optional<std::size_t> flags{};
  };

  netcdf::Header header;
  std::vector<Content> contents;
  // The coordinates that are no variables of the pair.
  std::deque<Variable> synthetic;
};

// Refers to the pair's variables. Throws Error.
DifferenceLayout lay_out_difference(const Pair& pair, const FileResult& result);

}  // namespace repdiff
