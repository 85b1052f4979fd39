// Integers, and most of what GRIB packs, lie on a binary grid that is known beforehand. That spares
// the kernel the search for each block's lowest bits.
#pragma once

#include <optional>

#include "kernel/config.h"

namespace repdiff {

// An exponent such that all values of both sides are multiples of 2^it. Nothing unless they are few
// bits long, and measured in steps that are a power of two.
std::optional<int> common_grid(const Pairing& pairing);

}  // namespace repdiff
