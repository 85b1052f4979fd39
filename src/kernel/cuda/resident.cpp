#include <algorithm>
#include <array>
#include <mutex>

#include "kernel/cuda/device.h"
#include "kernel/cuda/launch.h"

namespace repdiff::cuda {
namespace {

// A bad pointer would fault, and take the caller's whole CUDA context with it.
void check_readable(const void* elements, DType type) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, elements), "inspect a pointer");
  if (attributes.devicePointer == nullptr)
    throw Error("an array is not in the current device's memory");
  if (reinterpret_cast<std::uintptr_t>(elements) % size_of(type) != 0) {
    throw Error("an array is not aligned to its element type");
  }
}

std::mutex& results_mutex() {
  static std::array<std::mutex, 64> by_device;
  int device = 0;
  check(cudaGetDevice(&device), "select a device");
  return by_device[device % by_device.size()];
}

}  // namespace

Summary summarise_resident(const Pairing& pairing, const void* a, const void* b,
                           std::uint64_t count, cudaStream_t stream, unsigned blocks) {
  Summary summary;
  if (count == 0) return summary;
  check_readable(a, pairing.a.type);
  check_readable(b, pairing.b.type);
  if (blocks == 0) blocks = grid_size(pairing, count);
  const auto copy = std::make_unique_for_overwrite<Results>();

  // The caller's work may wait on another thread, which must not then be waiting for this lock.
  check(cudaStreamSynchronize(stream), "finish the work before the comparison");
  const std::lock_guard lock(results_mutex());
  Results* results = resident_results();
  for (std::uint64_t done = 0; done < count; done += launch_capacity(blocks)) {
    const Launch launch{static_cast<const std::byte*>(a) + done * size_of(pairing.a.type),
                        static_cast<const std::byte*>(b) + done * size_of(pairing.b.type),
                        static_cast<std::uint32_t>(std::min(count - done, launch_capacity(blocks))),
                        pairing};
    start(launch, blocks, results, *copy, stream);
    check(cudaStreamSynchronize(stream), "run the kernel");
    merge_results(summary, launch, blocks, *copy, done);
  }
  return summary;
}

}  // namespace repdiff::cuda
