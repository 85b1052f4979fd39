// The kernel's speed on one core with the data in cache, on every SIMD target, and `norm` beside
// OpenBLAS if that was found.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "kernel/kernel.h"
#include "kernel/simd/simd.h"
#include "repdiff/repdiff.h"
#include "workloads.h"

#ifdef REPDIFF_HAVE_BLAS
extern "C" double dnrm2_(const int* count, const double* values, const int* stride);
#endif

namespace repdiff {
namespace {

// One block of a reader: with both sides, 128 or 256 KiB.
constexpr std::size_t kCount = 16384;

// The best of many short runs, which a busy neighbour disturbs least.
double items_per_ns(std::size_t items, const std::function<void()>& work) {
  constexpr int kRepeats = 16;
  double best = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kRepeats; ++i) work();
    const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
    best = std::max(best, static_cast<double>(items * kRepeats) / took.count());
  }
  return best;
}

// Readers' buffers are aligned like this.
struct alignas(64) Block : std::array<double, kCount> {};

std::function<void()> kernel_run(const Workload& workload) {
  auto a = std::make_shared<Block>();
  auto b = std::make_shared<Block>();
  std::memcpy(a->data(), workload.a.data(), workload.a.size());
  std::memcpy(b->data(), workload.b.data(), workload.b.size());
  return [a, b, pairing = workload.pairing, summary = Summary()]() mutable {
    // As many blocks as a tile has, so that records are broken as often as in a real run.
    if (summary.count == 16 * kCount) summary = {};
    accumulate(summary, pairing, a->data(), b->data(), kCount, summary.count);
  };
}

void print_row(const std::string& name, std::size_t items, const std::function<void()>& work) {
  std::printf("%-28s", name.c_str());
  for (const std::string& target : simd::targets()) {
    if (target == "scalar") continue;
    simd::use_target(target);
    std::printf("%10.2f", items_per_ns(items, work));
  }
  std::printf("\n");
}

void print_norms() {
  std::mt19937_64 random(3);
  std::normal_distribution<double> normal;
  const auto values = std::make_unique<Block>();
  for (double& value : *values) value = normal(random);
  volatile double sink = 0;
  std::printf("\nvalues/ns\n");
  print_row("f64 norm", kCount, [&] { sink = norm(*values); });
  print_row("f64 sum", kCount, [&] { sink = sum(*values); });
#ifdef REPDIFF_HAVE_BLAS
  const int count = kCount;
  const int stride = 1;
  std::printf("%-28s%10.2f\n", "OpenBLAS dnrm2",
              items_per_ns(kCount, [&] { sink = dnrm2_(&count, values->data(), &stride); }));
#endif
}

}  // namespace
}  // namespace repdiff

int main(int argc, char** argv) {
  using namespace repdiff;
  const std::string only = argc > 1 ? argv[1] : "";
  std::printf("%-28s", "pairs/ns");
  for (const std::string& target : simd::targets()) {
    if (target != "scalar") std::printf("%10s", target.c_str());
  }
  std::printf("\n");
  for (const Workload& work : make_workloads(kCount)) {
    if (work.name.starts_with(only)) print_row(work.name, kCount, kernel_run(work));
  }
  if (std::string("norm").starts_with(only)) print_norms();
}
