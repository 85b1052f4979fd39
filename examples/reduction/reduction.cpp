// Sums one number from each of 64 ranks, a million times over, in the order in which they arrive.
// The numbers never change, but in every 16th iteration one rank is late and is added last.
#include <cstddef>
#include <fstream>
#include <random>
#include <vector>

namespace {

constexpr std::size_t kRanks = 64;
constexpr std::size_t kIterations = 1'000'000;
constexpr std::size_t kNobody = kRanks;

double reduce(const std::vector<double>& parts, std::size_t late) {
  double sum = 0;
  for (std::size_t rank = 0; rank < kRanks; ++rank) {
    if (rank != late) sum += parts[rank];
  }
  return late == kNobody ? sum : sum + parts[late];
}

void write(const char* path, const std::vector<double>& values) {
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(values.data()),
             static_cast<std::streamsize>(values.size() * sizeof(double)));
}

// With a seed of 0, no rank is ever late.
std::vector<double> run(const std::vector<double>& parts, unsigned seed) {
  std::mt19937 network(seed);
  std::vector<double> sums(kIterations);
  for (std::size_t i = 0; i < kIterations; ++i)
    sums[i] = reduce(parts, seed > 0 && i > 0 && i % 16 == 0 ? network() % kRanks : kNobody);
  return sums;
}

}  // namespace

int main() {
  std::vector<double> parts(kRanks);
  for (std::size_t rank = 0; rank < kRanks; ++rank) parts[rank] = 1 / static_cast<double>(rank + 3);
  write("first.f64", {reduce(parts, kNobody)});
  write("quiet1.f64", run(parts, 0));
  write("quiet2.f64", run(parts, 0));
  write("busy1.f64", run(parts, 6));
  write("busy2.f64", run(parts, 8));
  write("busy3.f64", run(parts, 6));
}
