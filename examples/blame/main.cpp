// Prints how much a weak wave warms a body.
#include <cstdio>
#include <vector>

extern "C" {
void make_grid(int n, double* x);
void heating(int n, const double* x, double* heat);
double add_up(double start, int n, const double* terms);
}

int main() {
  constexpr int kCells = 100'000;
  constexpr double kStart = 300;
  std::vector<double> x(kCells);
  std::vector<double> heat(kCells);
  make_grid(kCells, x.data());
  heating(kCells, x.data(), heat.data());
  std::printf("warming %.6e\n", add_up(kStart, kCells, heat.data()) - kStart);
}
