// Where in a plane the differences lie, for a report to draw.
#pragma once

#include <span>

#include "adapt/pair.h"
#include "model/result.h"
#include "options/scope.h"

namespace repdiff {

// How much a variable deserves a map; nothing if it cannot have one.
std::optional<std::pair<Verdict, double>> map_priority(const VariableResult& variable);

// For at most `maps` of the pair's results, reads one plane: that of the worst value in the first
// slice that fails, or else in the whole. Throws Error if the pair is no longer the one that was
// compared.
void add_maps(const Pair& pair, std::span<VariableResult> variables, std::size_t maps,
              const Scope& scope);

}  // namespace repdiff
