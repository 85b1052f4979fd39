// Where in a plane the differences lie, for a report to draw.
#pragma once

#include <span>

#include "model/result.h"
#include "plan/series.h"

namespace repdiff {

// How much a variable deserves a map; nothing if it cannot have one.
std::optional<std::pair<Verdict, double>> map_priority(const VariableResult& variable);

// For at most `maps` of the results of these series, reads the plane that holds the worst value.
// `a` and `b` name the files. Throws Error if the series are no longer those that were compared.
void add_maps(std::span<VariableResult> variables, const std::string& a, const std::string& b,
              std::span<const Series> series, std::size_t maps);

}  // namespace repdiff
