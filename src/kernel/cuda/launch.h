// Starts the kernel. This is all that nvcc compiles.
#pragma once

#include <cuda_runtime_api.h>

#include "kernel/cuda/totals.h"

namespace repdiff::cuda {

// Throws Error, naming `action`, unless `status` is success.
void check(cudaError_t status, const char* action);

// As many blocks as the current device runs at once, or fewer if `count` pairs cannot occupy them.
unsigned grid_size(const Pairing& pairing, std::uint64_t count);

// Queues the kernel, which works in `results` on the device, and their copy to the host.
void start(const Launch& launch, unsigned blocks, Results* results, Results& copy,
           cudaStream_t stream);

// Results that the current device has without any allocation, for one launch at a time.
Results* resident_results();

}  // namespace repdiff::cuda
