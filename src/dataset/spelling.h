// The spellings of an attribute that the CF conventions call equal.
#pragma once

#include <string>
#include <string_view>

namespace repdiff {

// "m s**-1", "m s-1" and "m/s" are the same. Nothing is converted: "hPa" is not "Pa".
bool same_units(const std::string& a, const std::string& b);

// Whether the attribute holds the names of variables.
bool lists_variables(std::string_view attribute);

// Absent units or an absent calendar are given as empty.
bool same_attribute(std::string_view attribute, std::string a, std::string b);

}  // namespace repdiff
