// Writes a * a - b * b for a thousand pairs of nearly equal numbers: with each product rounded, as
// a CPU without fused multiply-add does; with one product fused, as a GPU does; and in long double.
#include <cmath>
#include <cstdio>

int main() {
  std::FILE* plain = std::fopen("plain.f64", "wb");
  std::FILE* fused = std::fopen("fused.f64", "wb");
  std::FILE* truth = std::fopen("truth.txt", "w");
  if (plain == nullptr || fused == nullptr || truth == nullptr) return 1;
  for (int i = 0; i < 1000; ++i) {
    const double a = 1 + i / 3000.0;
    const double b = a - 1e-6;
    const double rounded_twice = a * a - b * b;
    const double rounded_once = std::fma(a, a, -(b * b));
    std::fwrite(&rounded_twice, sizeof(double), 1, plain);
    std::fwrite(&rounded_once, sizeof(double), 1, fused);
    // In this form nothing cancels.
    const long double wide = a;
    std::fprintf(truth, "%.24Le\n", (wide - b) * (wide + b));
  }
  return std::fclose(plain) | std::fclose(fused) | std::fclose(truth);
}
