// What a stretch must leave alone.
#include <emmintrin.h>
#include <fenv.h>
#include <math.h>
#include <string.h>

#include "probe.h"

__m128d _ZGVbN2v_sin(__m128d x);

static void own_mode(void) {
  const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  for (int i = 0; i < 3; ++i) {
    await_stretch();
    fesetround(modes[i]);
    FOR_A_WHILE CHECK(direction() == (i == 0 ? 1 : -1));
    CHECK(fegetround() == modes[i]);
    fesetround(FE_TONEAREST);
  }
  await_stretches(3);
}

static void restored_mode(void) {
  unsigned saved = 0;
  while ((saved & _MM_ROUND_MASK) == 0) saved = _mm_getcsr();
  await_stretches(1);
  _mm_setcsr(saved);
  await_stretches(3);
}

static void flags(void) {
  const unsigned flush_to_zero = 0x8040;
  _mm_setcsr(_mm_getcsr() | flush_to_zero | _MM_EXCEPT_DIV_ZERO);
  await_stretches(10);
  CHECK((_mm_getcsr() & flush_to_zero) == flush_to_zero);
  CHECK(fetestexcept(FE_ALL_EXCEPT) == (FE_DIVBYZERO | FE_INEXACT));
}

static void text(void) {
  for (int i = 0; i < 2000; ++i) {
    await_stretch();
    char printed[20];
    snprintf(printed, sizeof printed, "%.2f %.2f", 0.121, 0.129);
    CHECK(strcmp(printed, "0.12 0.13") == 0);
    CHECK(strtod("0.1", NULL) == 0.1 && strtod("0.3", NULL) == 0.3);
  }
}

static void functions(void) {
  for (int i = 0; i < 50000; ++i) {
    await_stretch();
    CHECK(rint(2.3) == 2 && nearbyint(2.7) == 3 && lrintf(2.3F) == 2 && llrint(2.7) == 3);
    const double x = i % 1000 * 0.02;
    CHECK(fabs(sin(x) * sin(x) + cos(x) * cos(x) - 1) < 1e-14);
    CHECK(fabs(_ZGVbN2v_sin(_mm_set1_pd(x))[0] - sin(x)) < 1e-14);
  }
}

int main(int argc, char** argv) {
  const char* name = argc > 1 ? argv[1] : "";
  if (strcmp(name, "own_mode") == 0) {
    own_mode();
  } else if (strcmp(name, "restored_mode") == 0) {
    restored_mode();
  } else if (strcmp(name, "flags") == 0) {
    flags();
  } else if (strcmp(name, "text") == 0) {
    text();
  } else if (strcmp(name, "functions") == 0) {
    functions();
  } else {
    return 2;
  }
  return 0;
}
