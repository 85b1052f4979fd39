// Lets a test program see stretches. It waits for them rather than for a time, so that a loaded
// machine only makes it slower.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                      \
  do {                                                        \
    if (!(condition)) {                                       \
      fprintf(stderr, "line %d: %s\n", __LINE__, #condition); \
      exit(1);                                                \
    }                                                         \
  } while (0)

// 1 if arithmetic rounds up at this moment, -1 if down or toward zero, and else 0.
static inline int direction(void) {
  static volatile double one = 1, tiny = 1e-30;
  return (one + tiny > 1) - (one - tiny < 1);
}

static inline void await_stretch(void) {
  while (direction() == 0) continue;
}

// Returns once it has seen that many begin and end.
static inline void await_stretches(int count) {
  while (count-- > 0) {
    await_stretch();
    while (direction() != 0) continue;
  }
}

// Some 20 ms, in which there would be dozens of stretches.
#define FOR_A_WHILE for (long turn = 0; turn < 20000000; ++turn)
