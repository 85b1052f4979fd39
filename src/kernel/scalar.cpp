#include "kernel/scalar.h"

#include "kernel/wide.h"

namespace repdiff::scalar {

void add_finite(Summary& summary, const KernelConfig& config, double a, double b,
                std::uint64_t position) {
  Sink sink{summary};
  tally_finite(sink, config, measure_pair(config, a, b), position);
}

void add_records(Summary& summary, const KernelConfig& config, double a, double b,
                 std::uint64_t distance, std::uint64_t position) {
  Sink sink{summary};
  tally_records(sink, config, measure_ordinary_pair(a, b, distance), position);
}

void add_elements(Summary& summary, const Pairing& pairing, const void* a, const void* b,
                  std::size_t count, std::uint64_t first_position) {
  if (is_wide(pairing.a) || is_wide(pairing.b)) {
    add_wide_elements(summary, pairing, a, b, count, first_position);
    return;
  }
  Sink sink{summary};
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t stored_a = stored_bits(pairing.a, a, i);
    const std::uint64_t stored_b = stored_bits(pairing.b, b, i);
    const Decoded x = decode(pairing.a, stored_a);
    const Decoded y = decode(pairing.b, stored_b);
    summary.same_bits = summary.same_bits && same_bits(pairing, stored_a, x, stored_b, y);
    tally_pair(sink, pairing.config, x, y, first_position + i);
  }
}

Maxima find_maxima(const Pairing& pairing, const void* a, const void* b, std::size_t count,
                   double* magnitudes, double* diffs) {
  Maxima all;
  for (std::size_t i = 0; i < count; ++i) {
    const double x = sample_of(pairing.a, a, i).number;
    const double gap = std::fabs(x - sample_of(pairing.b, b, i).number);
    if (!(gap < 2 * kLeastFillValue)) continue;
    const Maxima own{std::fabs(x), fit_float(pairing) ? double{static_cast<float>(gap)} : gap};
    if (!(own.magnitude < kLeastFillValue && own.diff < kLeastFillValue)) continue;
    all = {std::max(all.magnitude, own.magnitude), std::max(all.diff, own.diff)};
    if (magnitudes == nullptr) continue;
    magnitudes[i] = std::max(magnitudes[i], own.magnitude);
    diffs[i] = std::max(diffs[i], own.diff);
  }
  return all;
}

double add_values(ExactSum& sum, DType type, const void* values, std::size_t count, bool squared) {
  const Encoding encoding{.type = type};
  double non_finite = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double value = stored_value(type, stored_bits(encoding, values, i));
    if (std::isfinite(value)) {
      sum.add(squared ? square_of({value, 0}) : term_of({value, 0}));
    } else {
      non_finite += squared ? value * value : value;
    }
  }
  return non_finite;
}

}  // namespace repdiff::scalar
