// How the error grows along the dimension of `--by`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/result.h"

namespace repdiff {

// Neighbouring slices. The measures are the greatest among them, so that no spike is averaged away.
struct Bin {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::uint64_t count = 0;
  std::uint64_t differing = 0;
  std::uint64_t mismatched = 0;
  std::uint64_t failing = 0;
  double abs_diff = 0;
  double rel_diff = 0;
  std::uint64_t max_ulp = 0;
};

// The variable's slices, or null if it has none that differs.
const Slices* growth_of(const VariableResult& variable);

// All but the last are of one length.
std::vector<Bin> bins_of(const Slices& slices, std::size_t at_most);

// "7", "8 to 15"
std::string range_text(const Slices& slices, const Bin& bin);

// Each bin's rel-diff on a logarithmic scale up to 1; 0 only where nothing differs.
std::vector<double> heights_of(const std::vector<Bin>& bins);

// A character for each bin, and "!" for one with a mismatch.
std::string growth_sparkline(const std::vector<Bin>& bins);

}  // namespace repdiff
