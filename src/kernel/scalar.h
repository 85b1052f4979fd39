// The kernel one pair at a time: the specification, and the path for what vectors cannot take.
// Nothing here counts Summary::count or fills in samples; accumulate() does.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernel/tally.h"
#include "model/envelope.h"
#include "model/fill_value.h"

namespace repdiff::scalar {

// Receives what tally.h computes for a pair.
struct Sink {
  Summary& summary;

  void include_diff(double d) {
    summary.min_diff = std::min(summary.min_diff, d);
    summary.max_diff = std::max(summary.max_diff, d);
  }
  void include_reference(double a) {
    summary.least_a = std::min(summary.least_a, a);
    summary.greatest_a = std::max(summary.greatest_a, a);
  }
  void include_distance(std::uint64_t distance) {
    summary.max_distance = std::max(summary.max_distance, distance);
  }
  void offer(ArgmaxKind kind, std::uint64_t key, std::uint64_t position) {
    summary.argmaxes[kind].offer(key, position);
  }
  void add(SumKind kind, Term term) { summary.sums[kind].add(term); }
  void count_compared(int width) {
    ++summary.compared;
    ++summary.histogram[width];
  }
  void count_significant(int exponent) {
    ++summary.significant;
    summary.significant_exponents += exponent;
  }
  void count_differing() { ++summary.differing; }
  void count_tail(int width) { ++summary.tail[width]; }
  void count_beyond() { ++summary.beyond; }
  void count_over_limit(int exponent) { summary.over_limit.add(exponent, 1); }
  void count_mismatch() { ++summary.mismatched; }
  void count_non_finite() { ++summary.non_finite; }
  void mark_fractional() { summary.whole = false; }
};

// Two finite values; this leaves Summary::same_bits to the caller.
void add_finite(Summary& summary, const KernelConfig& config, double a, double b,
                std::uint64_t position);

// Only tally_records, for a pair whose other parts were added elsewhere.
void add_records(Summary& summary, const KernelConfig& config, double a, double b,
                 std::uint64_t distance, std::uint64_t position);

void add_elements(Summary& summary, const Pairing& pairing, const void* a, const void* b,
                  std::size_t count, std::uint64_t first_position);

// Whether a float holds each value of both sides exactly.
inline bool fit_float(const Pairing& pairing) {
  const auto fits = [](const Encoding& e) {
    return !e.packed && (size_of(e.type) <= 2 || e.type == DType::f32);
  };
  return fits(pairing.a) && fits(pairing.b);
}

// How far past `count` find_maxima may read and rewrite its two arrays.
constexpr std::size_t kMaximaSlack = 64;

// The maxima of these pairs apart from fill values, with differences rounded to float if the values
// fit that. If the arrays are not null, each pair also raises its own element of them.
Maxima find_maxima(const Pairing& pairing, const void* a, const void* b, std::size_t count,
                   double* magnitudes, double* diffs);

// Adds the finite ones among plain floats of `type`, or their squares. Returns the IEEE sum of the
// others, or of their squares: 0 if there are none.
double add_values(ExactSum& sum, DType type, const void* values, std::size_t count, bool squared);

}  // namespace repdiff::scalar
