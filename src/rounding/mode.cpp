#include "rounding/mode.h"

#include <xmmintrin.h>

#include <cfenv>

#include "rounding/interpose.h"

namespace repdiff::rounding {
namespace {

std::atomic<bool> program_directs_rounding = false;

bool is_up_or_down(Mode mode) { return mode == Mode::up || mode == Mode::down; }

}  // namespace

void Controls::end_stretch() {
  if (program_directs_rounding && x87() != Mode::nearest) return;
  if (is_up_or_down(sse())) set_sse(Mode::nearest);
  if (is_up_or_down(x87())) x87_ &= ~(3U << kX87Shift);
}

Mode end_stretch_now() {
  std::uint32_t mxcsr = _mm_getcsr();
  std::uint16_t x87 = 0;
  Controls controls(mxcsr, x87);
  const Mode before = controls.sse();
  if (!is_up_or_down(before)) return Mode::nearest;
  __asm__ volatile("fnstcw %0" : "=m"(x87));
  controls.end_stretch();
  __asm__ volatile("fldcw %0" : : "m"(x87));
  _mm_setcsr(mxcsr);
  return before;
}

void resume_stretch_now(Mode mode) {
  if (mode == Mode::nearest) return;
  std::uint32_t mxcsr = _mm_getcsr();
  std::uint16_t unused = 0;
  Controls(mxcsr, unused).set_sse(mode);
  _mm_setcsr(mxcsr);
}

int set_mode(int mode) REPDIFF_REPLACES(fesetround);
int set_mode(int mode) {
  static Original<int(int)> original("fesetround");
  if (mode == FE_UPWARD || mode == FE_DOWNWARD) program_directs_rounding = true;
  return original.get()(mode);
}

// gfortran's own writes to the registers directly.
void set_fortran_mode(const int* mode)
    REPDIFF_REPLACES(__ieee_arithmetic_MOD_ieee_set_rounding_mode);
void set_fortran_mode(const int* mode) {
  constexpr int kModes[] = {FE_DOWNWARD, FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD};
  if (*mode >= 1 && *mode <= 4) set_mode(kModes[*mode - 1]);
}

}  // namespace repdiff::rounding
