// For `--by` on GRIB, where each step, level or member is a field of its own: fields that differ in
// nothing else are reported as one variable, with a slice for each.
#pragma once

#include <string>
#include <vector>

#include "adapt/match.h"
#include "execute/results.h"
#include "model/result.h"

namespace repdiff {

struct Series {
  std::vector<Match> matches;
  // One for each match; none for a match that stands alone.
  std::vector<std::string> labels;
  // A pattern for the fields' names, if there are labels.
  std::string name{};
};

// Every match is in exactly one.
std::vector<Series> group_into_series(const std::vector<Match>& matches, const std::string& by);

// `fields` are the results of the series' matches, all measured, and `total` their merged
// summaries.
VariableResult join_series(const Series& series, const std::vector<VariableResult>& fields,
                           const Summaries& total, const std::string& by);

}  // namespace repdiff
