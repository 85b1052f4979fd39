// Compares what files say about their values.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "dataset/dataset.h"

namespace repdiff {

// The name itself, except that "time" means time_step for a variable that has only the latter.
std::string dimension_meant(const std::string& name, const Variable& variable);

// The axis that a dimension's name or an axis's number means for this variable, if it has one.
std::optional<std::size_t> axis_named(const std::string& name, const Variable& variable);

std::string property_text(const Property& property);

// Equal for equal keys, leaving out those that are `ignored`.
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

// Whether both are f32 or f64 only because of a --dtype for all files.
bool are_assumed_floats(const Variable& a, const Variable& b);

// The required attributes in which the two differ, each with a sentence that says how.
std::vector<Property> attribute_differences(const Variable& a, const Variable& b);

// Differences that are worth a note, and no more. There are only a few, however many differ.
std::vector<std::string> provenance_notes(const Properties& a, const Properties& b);

}  // namespace repdiff
