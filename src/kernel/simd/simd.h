// The kernel on the CPU's vector units, chosen at run time. A build without Highway has the same
// functions on the scalar path.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/config.h"
#include "kernel/sketch_block.h"
#include "kernel/summary.h"
#include "model/envelope.h"

namespace repdiff::simd {

// As scalar::add_elements.
void add_elements(Summary& summary, const Pairing& pairing, const void* a, const void* b,
                  std::size_t count, std::uint64_t first_position);

// As scalar::find_maxima.
Maxima find_maxima(const Pairing& pairing, const void* a, const void* b, std::size_t count,
                   double* magnitudes, double* diffs);

// As scalar::add_values.
double add_values(ExactSum& sum, DType type, const void* values, std::size_t count, bool squared);

// As sketch-inl.h defines them, for at most kSketchBlock values.
BlockScan scan_block(double* values, double* huge, std::size_t count, std::uint64_t first_position);
void add_to_sketch(DigitSums& sums, int top, const double* values, std::size_t count,
                   std::uint64_t first_position);

// The targets that this CPU can run, best first; "scalar" is last.
std::vector<std::string> targets();

// For the whole process, while no kernel is running. False if `name` is not among targets().
bool use_target(std::string_view name);

}  // namespace repdiff::simd
