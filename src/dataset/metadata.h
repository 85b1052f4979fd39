// Compares what files say about their values.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "dataset/dataset.h"
#include "options/selection.h"

namespace repdiff {

std::string property_text(const Property& property);

// Equal for equal facets, leaving out those that are `ignored`.
std::string identity_text(const Properties& identity_keys,
                          const std::set<std::string>& ignored = {});

// A dimension may be renamed, but not exchanged for one that the other file has too. Empty if none
// is.
std::string dimension_difference(const Variable& a, const std::set<std::string>& all_in_a,
                                 const Variable& b, const std::set<std::string>& all_in_b,
                                 std::string_view name_of_b = "B");

// Why the values cannot even be set side by side; empty if they can.
std::string structure_difference(const Variable& a, const Variable& b,
                                 std::string_view name_of_b = "B");

// How the two differ in meaning, but for attributes that are excluded; empty if they do not.
std::string attribute_difference(const Variable& a, const Variable& b, const Selection& selection);

// Differences that are worth a note, and no more. There are only a few, however many differ.
std::vector<std::string> provenance_notes(const Properties& a, const Properties& b);

}  // namespace repdiff
