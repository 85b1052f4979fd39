#include <stdexcept>

#include "kernel/kernel.h"
#include "kernel/simd/simd.h"
#include "repdiff/repdiff.h"

namespace repdiff {
namespace {

double reduce(const Array& values, bool squared) {
  if (values.dtype < DType::f16 || values.dtype > DType::f64) {
    throw std::invalid_argument("repdiff: sum and norm take f16, bf16, f32 or f64");
  }
  const PreciseArithmetic precise;
  ExactSum total;
  const double non_finite =
      simd::add_values(total, values.dtype, values.data, values.size, squared);
  // Which NaN an addition yields depends on the processor.
  if (std::isnan(non_finite)) return std::numeric_limits<double>::quiet_NaN();
  if (non_finite != 0) return non_finite;
  return squared ? total.root().to_double() : total.quotient(1);
}

}  // namespace

double sum(Array values) { return reduce(values, false); }

double norm(Array values) { return reduce(values, true); }

}  // namespace repdiff
