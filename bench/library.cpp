// The public interface from 8 values to 100 M, beside the loops that it replaces.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <span>
#include <vector>

#include "repdiff/repdiff.h"

namespace {

using Values = std::span<const float>;

double plain_compare(Values a, Values b) {
  double greatest = 0;
  double diffs = 0;
  double sums = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double diff = double{a[i]} - b[i];
    const double sum = double{a[i]} + b[i];
    greatest = std::max(greatest, std::fabs(diff));
    diffs += diff * diff;
    sums += sum * sum;
  }
  return greatest + std::sqrt(diffs / sums);
}

double plain_norm(Values a) {
  double squares = 0;
  for (const double x : a) squares += x * x;
  return std::sqrt(squares);
}

double merged(Values a, Values b) {
  constexpr std::size_t kPart = 1000;
  repdiff::Comparison all = repdiff::compare(a.first(0), b.first(0));
  for (std::size_t from = 0; from < a.size(); from += kPart) {
    const std::size_t count = std::min(kPart, a.size() - from);
    all.merge(repdiff::compare(a.subspan(from, count), b.subspan(from, count), {}, from));
  }
  return all.judge().statistics.rel_diff;
}

void print_microseconds(std::size_t count, const std::function<double()>& call) {
  const std::size_t repeats = 1 + 100'000 / (count + 100);
  double best = HUGE_VAL;
  for (int trial = 0; trial < (count > 10'000'000 ? 2 : 20); ++trial) {
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < repeats; ++i) [[maybe_unused]] const volatile double kept = call();
    const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
    best = std::min(best, took.count() / static_cast<double>(repeats));
  }
  std::printf(" %.*f |", best < 10 ? 2 : 0, best);
}

}  // namespace

int main() {
  std::vector<float> all_a(100'000'000);
  std::vector<float> all_b(all_a.size());
  for (std::size_t i = 0; i < all_a.size(); ++i) {
    all_a[i] = static_cast<float>(i * 2654435761 % 100'003) * 1e-3F - 20;
    all_b[i] = all_a[i] * (1 + static_cast<float>(i % 3) * 0x1p-23F);
  }
  std::puts(
      "| f32 values | `compare`, judged, µs | in merged parts of 1,000 | a plain loop | `sum` | "
      "`norm` | a plain norm |\n| --: | --: | --: | --: | --: | --: | --: |");
  for (const std::size_t count : {8, 100, 10'000, 1'000'000, 100'000'000}) {
    const Values a(all_a.data(), count);
    const Values b(all_b.data(), count);
    std::printf("| %zu |", count);
    print_microseconds(count, [&] { return repdiff::compare(a, b).judge().statistics.rel_diff; });
    print_microseconds(count, [&] { return merged(a, b); });
    print_microseconds(count, [&] { return plain_compare(a, b); });
    print_microseconds(count, [&] { return repdiff::sum(a); });
    print_microseconds(count, [&] { return repdiff::norm(a); });
    print_microseconds(count, [&] { return plain_norm(a); });
    std::puts("");
  }
}
