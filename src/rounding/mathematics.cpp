// Suspends a stretch during the mathematical functions that need to round to nearest. The other
// scalar ones stay within a few ULPs in any mode, as those of another library would.
#include <utility>

#include "rounding/interpose.h"
#include "rounding/libraries.h"
#include "rounding/mode.h"

namespace repdiff::rounding {
namespace {

class SuspendedStretch {
 public:
  SuspendedStretch()
      : was_spared_(std::exchange(is_in_spared_call, true)), mode_(end_stretch_now()) {}
  ~SuspendedStretch() {
    resume_stretch_now(mode_);
    is_in_spared_call = was_spared_;
  }
  SuspendedStretch(const SuspendedStretch&) = delete;
  SuspendedStretch& operator=(const SuspendedStretch&) = delete;

 private:
  bool was_spared_;
  Mode mode_;
};

}  // namespace

// In a stretch these would be wrong by a whole unit.
#define REPDIFF_SPARE_SCALAR(Result, name, Real)              \
  Result spared_##name(Real x) REPDIFF_REPLACES(name);        \
  Result spared_##name(Real x) {                              \
    static Original<decltype(spared_##name)> original(#name); \
    const SuspendedStretch suspended;                         \
    return original.get()(x);                                 \
  }

REPDIFF_SPARE_SCALAR(double, rint, double)
REPDIFF_SPARE_SCALAR(float, rintf, float)
REPDIFF_SPARE_SCALAR(double, nearbyint, double)
REPDIFF_SPARE_SCALAR(float, nearbyintf, float)
REPDIFF_SPARE_SCALAR(long, lrint, double)
REPDIFF_SPARE_SCALAR(long, lrintf, float)
REPDIFF_SPARE_SCALAR(long long, llrint, double)
REPDIFF_SPARE_SCALAR(long long, llrintf, float)

// Vectorised loops call libmvec, whose sine can be wrong in the second digit in a stretch. Only the
// registers' width matters here, and a function of one argument ignores the second.
using Xmm [[gnu::vector_size(16)]] = double;
using Ymm [[gnu::vector_size(32)]] = double;
using Zmm [[gnu::vector_size(64)]] = double;

#define REPDIFF_SPARE_VECTOR(Vector, instructions, name)                                        \
  [[gnu::target(instructions)]] Vector spared##name(Vector x, Vector y) REPDIFF_REPLACES(name); \
  [[gnu::target(instructions)]] Vector spared##name(Vector x, Vector y) {                       \
    static Original<decltype(spared##name)> original(#name, "libmvec.so.1");                    \
    const SuspendedStretch suspended;                                                           \
    return original.get()(x, y);                                                                \
  }

#define REPDIFF_SPARE_VECTORS(name)                   \
  REPDIFF_SPARE_VECTOR(Xmm, "sse2", _ZGVbN2##name)    \
  REPDIFF_SPARE_VECTOR(Xmm, "sse2", _ZGVbN4##name##f) \
  REPDIFF_SPARE_VECTOR(Ymm, "avx", _ZGVcN4##name)     \
  REPDIFF_SPARE_VECTOR(Ymm, "avx", _ZGVcN8##name##f)  \
  REPDIFF_SPARE_VECTOR(Ymm, "avx", _ZGVdN4##name)     \
  REPDIFF_SPARE_VECTOR(Ymm, "avx", _ZGVdN8##name##f)  \
  REPDIFF_SPARE_VECTOR(Zmm, "avx512f", _ZGVeN8##name) \
  REPDIFF_SPARE_VECTOR(Zmm, "avx512f", _ZGVeN16##name##f)

// clang-format off
#define REPDIFF_EACH_VECTOR_FUNCTION(X)                                                            \
  X(v_sin) X(v_cos) X(v_tan) X(v_asin) X(v_acos) X(v_atan) X(vv_atan2) X(vv_hypot)                 \
  X(v_sinh) X(v_cosh) X(v_tanh) X(v_asinh) X(v_acosh) X(v_atanh) X(v_erf) X(v_erfc)                \
  X(v_exp) X(v_exp2) X(v_exp10) X(v_expm1) X(v_log) X(v_log2) X(v_log10) X(v_log1p)                \
  X(vv_pow) X(v_cbrt)
// clang-format on
REPDIFF_EACH_VECTOR_FUNCTION(REPDIFF_SPARE_VECTORS)

}  // namespace repdiff::rounding
