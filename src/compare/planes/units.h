// Units as different writers spell them.
#pragma once

#include <string>

namespace repdiff {

// "m s**-1", "m s-1" and "m/s" are the same. Nothing is converted: "hPa" is not "Pa".
bool same_units(const std::string& a, const std::string& b);

}  // namespace repdiff
