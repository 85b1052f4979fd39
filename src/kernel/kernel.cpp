#include "kernel/kernel.h"

#include <cfenv>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "kernel/simd/simd.h"
#include "kernel/wide.h"

namespace repdiff {
namespace {

// The control register itself, since <cfenv> knows nothing of flushing and is far slower.
#if defined(__x86_64__)
constexpr std::uint64_t kPreciseMode = 0x1f80;
std::uint64_t arithmetic_mode() { return _mm_getcsr(); }
void set_arithmetic_mode(std::uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
constexpr std::uint64_t kPreciseMode = 0;
std::uint64_t arithmetic_mode() {
  std::uint64_t mode = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void set_arithmetic_mode(std::uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }
#else
constexpr std::uint64_t kPreciseMode = FE_TONEAREST;
std::uint64_t arithmetic_mode() { return std::fegetround(); }
void set_arithmetic_mode(std::uint64_t mode) { std::fesetround(static_cast<int>(mode)); }
#endif

}  // namespace

PreciseArithmetic::PreciseArithmetic() : callers_mode_(arithmetic_mode()) {
  set_arithmetic_mode(kPreciseMode);
}

PreciseArithmetic::~PreciseArithmetic() { set_arithmetic_mode(callers_mode_); }

void accumulate(Summary& summary, const Pairing& pairing, const void* a, const void* b,
                std::size_t count, std::uint64_t first_position) {
  const PreciseArithmetic precise;
  simd::add_elements(summary, pairing, a, b, count, first_position);
  summary.count += count;
  take_samples(summary, pairing, a, b, count, first_position);
}

void take_samples(Summary& summary, const Pairing& pairing, const void* a, const void* b,
                  std::size_t count, std::uint64_t first_position) {
  for (Argmax& argmax : summary.argmaxes) {
    const std::uint64_t index = argmax.position - first_position;
    if (!argmax.found() || index >= count) continue;
    argmax.a = sample_of(pairing.a, a, index);
    argmax.b = sample_of(pairing.b, b, index);
  }
}

}  // namespace repdiff
