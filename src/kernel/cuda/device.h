// The kernel on the current CUDA device, for any pairing without 64-bit integers or f128. All of
// this throws Error if the device fails or is missing, or if the build has no CUDA.
#pragma once

#include <cstdint>
#include <memory>

#include "kernel/accumulator.h"

struct CUstream_st;

namespace repdiff::cuda {

// For pairs in host memory.
std::unique_ptr<Accumulator> make_accumulator(const Pairing& pairing);

// For pairs in device memory, after the work that is queued on `stream`. A `blocks` of 0 fills the
// device; no result depends on it.
Summary summarise_resident(const Pairing& pairing, const void* a, const void* b,
                           std::uint64_t count, CUstream_st* stream, unsigned blocks = 0);

}  // namespace repdiff::cuda
