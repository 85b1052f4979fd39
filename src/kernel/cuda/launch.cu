#include <algorithm>
#include <string>

#include "kernel/cuda/launch.h"
#include "kernel/cuda/scan.h"

namespace repdiff::cuda {
namespace {

__device__ Results device_results;

template <class Source>
__global__ void __launch_bounds__(kThreads, 2)
    summarise(const __grid_constant__ Launch launch, Results* results) {
  __shared__ BlockMemory memory;
  clear(memory, threadIdx.x);
  __syncthreads();
  scan<Source>(launch, memory, blockIdx.x, gridDim.x, threadIdx.x);
  __syncthreads();
  publish(memory, launch, blockIdx.x, threadIdx.x, *results);
}

}  // namespace

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  throw Error(std::string("CUDA cannot ") + action + ": " + cudaGetErrorString(status));
}

unsigned grid_size(const Pairing& pairing, std::uint64_t count) {
  int device = 0;
  int multiprocessors = 0;
  int blocks_each = 0;
  check(cudaGetDevice(&device), "select a device");
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device),
        "query the device");
  with_source(pairing, [&](auto source) {
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, summarise<decltype(source)>,
                                                        kThreads, 0),
          "load the kernel");
  });
  constexpr std::uint64_t kWorthABlock = 16 * kThreads;
  const std::uint64_t resident = std::clamp<unsigned>(multiprocessors * blocks_each, 1, kMaxBlocks);
  return static_cast<unsigned>(std::min(resident, count / kWorthABlock + 1));
}

void start(const Launch& launch, unsigned blocks, Results* results, Results& copy,
           cudaStream_t stream) {
  check(cudaMemsetAsync(results, 0, sizeof(Totals), stream), "clear its results");
  with_source(launch.pairing, [&](auto source) {
    // Not with <<<>>> and cudaGetLastError, which may hold an error that the caller left.
    void* arguments[] = {const_cast<Launch*>(&launch), &results};
    check(cudaLaunchKernel(summarise<decltype(source)>, blocks, kThreads, arguments, 0, stream),
          "start the kernel");
  });
  check(
      cudaMemcpyAsync(&copy, results, Results::bytes_used(blocks), cudaMemcpyDeviceToHost, stream),
      "fetch its results");
}

Results* resident_results() {
  void* address = nullptr;
  check(cudaGetSymbolAddress(&address, device_results), "load the kernel");
  return static_cast<Results*>(address);
}

}  // namespace repdiff::cuda
