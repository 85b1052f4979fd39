// The values at a position, and where a person finds them.
#pragma once

#include <string>

#include "dataset/reader.h"
#include "repdiff/verdict.h"

namespace repdiff {

Value value_at(const Operand& operand, std::uint64_t position);
// Of a textual variable, as it was printed.
Value text_at(const Operand& operand, std::uint64_t position);
Place place_at(const Operand& a, const Operand& b, std::uint64_t position);

// "line 17", "line 17 of B" or "line 17 of A, line 18 of B"; empty where the index says it all.
std::string location_of(const Variable& a, const Variable& b, std::uint64_t position);

}  // namespace repdiff
