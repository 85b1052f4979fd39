// Usage: model FILE
// Writes 64 doubles from a long, stable iteration, in which every rounding error leaves a trace.
#include "probe.h"

int main(int argc, char** argv) {
  CHECK(argc == 2);
  volatile double x[64] = {0};
  for (int step = 0; step < 100000; ++step) {
    for (int i = 0; i < 64; ++i) x[i] = x[i] * 0.99999 + RATE / (i + 3);
  }
  FILE* file = fopen(argv[1], "wb");
  CHECK(file != NULL && fwrite((void*)x, sizeof x, 1, file) == 1 && fclose(file) == 0);
  return 0;
}
