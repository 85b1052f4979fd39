// Pairs that a double cannot hold: 64-bit integers and f128. They are never narrowed before they
// are subtracted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "kernel/config.h"
#include "kernel/summary.h"

namespace repdiff {

constexpr bool is_wide(const Encoding& encoding) {
  return !encoding.packed && (encoding.type == DType::i64 || encoding.type == DType::u64 ||
                              encoding.type == DType::f128);
}

// An f128 value beyond the range of a double is treated like an infinity: it must be equal.
void add_wide_elements(Summary& summary, const Pairing& pairing, const void* a, const void* b,
                       std::size_t count, std::uint64_t first_position);

// Any element, f128 included.
Sample sample_of(const Encoding& encoding, const void* elements, std::size_t index);

// a - b, rounded once; 0 for equal infinities.
double wide_difference(const Encoding& of_a, const Sample& a, const Encoding& of_b,
                       const Sample& b);

// An f128 sample in hexadecimal, which is exact.
std::string wide_text(const Sample& sample);

}  // namespace repdiff
