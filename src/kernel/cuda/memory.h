// Owners of CUDA memory and streams.
#pragma once

#include <memory>

#include "kernel/cuda/launch.h"

namespace repdiff::cuda {

// A deleter cannot report a failure, but it shows again in the next call that is checked.
struct Release {
  bool pinned = false;
  void operator()(void* memory) const { pinned ? cudaFreeHost(memory) : cudaFree(memory); }
  void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
};

template <class T>
using Owned = std::unique_ptr<T, Release>;

template <class T = std::byte>
Owned<T> device_memory(std::size_t count = 1) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)), "allocate device memory");
  return Owned<T>(static_cast<T*>(memory));
}

template <class T = std::byte>
Owned<T> pinned_memory(std::size_t count = 1) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, count * sizeof(T)), "allocate pinned memory");
  return {static_cast<T*>(memory), Release{.pinned = true}};
}

inline Owned<CUstream_st> new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  return Owned<CUstream_st>(stream);
}

}  // namespace repdiff::cuda
