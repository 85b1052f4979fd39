#include "kernel/simulated_gpu.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>

#include "kernel/cuda/scan.h"

namespace repdiff::test {

Summary simulate_gpu(const Case& input, unsigned blocks, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto in_any_order = [&](unsigned count) {
    std::vector<unsigned> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    return order;
  };
  const cuda::Launch launch{input.a.at(0), input.b.at(0), static_cast<std::uint32_t>(input.count),
                            input.pairing()};
  const auto results = std::make_unique<cuda::Results>();
  const auto memory = std::make_unique<cuda::BlockMemory>();
  for (const unsigned block : in_any_order(blocks)) {
    // Shared memory starts out with whatever was there.
    std::memset(memory.get(), 0xa5, sizeof *memory);
    const std::vector<unsigned> threads = in_any_order(cuda::kThreads);
    for (const unsigned thread : threads) cuda::clear(*memory, thread);
    cuda::with_source(launch.pairing, [&](auto source) {
      for (const unsigned thread : threads)
        cuda::scan<decltype(source)>(launch, *memory, block, blocks, thread);
    });
    for (const unsigned thread : threads) cuda::publish(*memory, launch, block, thread, *results);
  }
  Summary summary;
  cuda::merge_results(summary, launch, blocks, *results, 0);
  return summary;
}

}  // namespace repdiff::test
