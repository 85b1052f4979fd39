// Where in a plane the differences lie, for a report to draw.
#pragma once

#include "compare/tiles/reader.h"
#include "model/result.h"

namespace repdiff {

// How much a variable deserves a map; nothing if it cannot have one.
std::optional<std::pair<Verdict, double>> map_priority(const VariableResult& variable);

// Reads the plane that holds the result's worst value. The operands may lack its leading axes.
DifferenceMap map_differences(const Operand& a, const Operand& b, const VariableResult& result);

}  // namespace repdiff
