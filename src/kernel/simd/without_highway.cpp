#include <algorithm>
#include <bit>

#include "kernel/scalar.h"
#include "kernel/simd/simd.h"

namespace repdiff::simd {

void add_elements(Summary& summary, const Pairing& pairing, const void* a, const void* b,
                  std::size_t count, std::uint64_t first_position) {
  scalar::add_elements(summary, pairing, a, b, count, first_position);
}

Maxima find_maxima(const Pairing& pairing, const void* a, const void* b, std::size_t count,
                   double* magnitudes, double* diffs) {
  return scalar::find_maxima(pairing, a, b, count, magnitudes, diffs);
}

double add_values(ExactSum& sum, DType type, const void* values, std::size_t count, bool squared) {
  return scalar::add_values(sum, type, values, count, squared);
}

#include "kernel/simd/sketch-inl.h"

std::vector<std::string> targets() { return {"scalar"}; }

bool use_target(std::string_view name) { return name == "scalar"; }

}  // namespace repdiff::simd
