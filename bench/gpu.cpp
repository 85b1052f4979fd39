// The whole summary of arrays in device memory, from the call to the result on the host, beside the
// bandwidth of a copy on the same device.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>

#include "kernel/cuda/device.h"
#include "kernel/cuda/memory.h"
#include "workloads.h"

namespace repdiff {
namespace {

constexpr std::size_t kPattern = std::size_t{1} << 22;
constexpr std::size_t kCount = std::size_t{1} << 28;

double median_ms(const std::function<void()>& work) {
  std::vector<double> times;
  for (int i = 0; i < 15; ++i) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
            .count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void transfer(void* to, const void* from, std::size_t bytes) {
  cuda::check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copy");
  cuda::check(cudaDeviceSynchronize(), "copy");
}

void repeat_into(std::byte* memory, const std::vector<std::byte>& pattern) {
  transfer(memory, pattern.data(), pattern.size());
  for (std::size_t filled = pattern.size(); filled < kCount / kPattern * pattern.size();
       filled *= 2) {
    transfer(memory + filled, memory, filled);
  }
}

void run() {
  cudaDeviceProp device{};
  cuda::check(cudaGetDeviceProperties(&device, 0), "query the device");
  const auto a = cuda::device_memory(8 * kCount);
  const auto b = cuda::device_memory(8 * kCount);
  const double copy_rate =
      16.0 * kCount / median_ms([&] { transfer(a.get(), b.get(), 8 * kCount); }) / 1e6;
  std::printf("%s: a copy reads and writes %.0f GB/s\n", device.name, copy_rate);
  std::printf("%-26s %12s %8s %8s %12s %12s\n", "", "2^28 pairs", "GB/s", "of copy", "2^22 pairs",
              "2^12 pairs");
  for (const Workload& workload : make_workloads(kPattern)) {
    repeat_into(a.get(), workload.a);
    repeat_into(b.get(), workload.b);
    const auto time = [&](std::size_t count) {
      return median_ms(
          [&] { cuda::summarise_resident(workload.pairing, a.get(), b.get(), count, nullptr); });
    };
    const double large = time(kCount);
    const double rate =
        2.0 * kCount * static_cast<double>(size_of(workload.pairing.a.type)) / large / 1e6;
    std::printf("%-26s %9.3f ms %8.0f %7.0f%% %9.3f ms %9.3f ms\n", workload.name.c_str(), large,
                rate, 100 * rate / copy_rate, time(kPattern), time(4096));
  }
}

}  // namespace
}  // namespace repdiff

int main() try { repdiff::run(); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
