// Comparing arrays that lie in the memory of a CUDA device, with the CPU's result to the last bit.
#pragma once

#include "repdiff/repdiff.h"

// What CUDA's headers call cudaStream_t, __half and __nv_bfloat16.
struct CUstream_st;
struct __half;
struct __nv_bfloat16;

namespace repdiff {

template <>
struct DTypeOf<__half> : std::integral_constant<DType, DType::f16> {};
template <>
struct DTypeOf<__nv_bfloat16> : std::integral_constant<DType, DType::bf16> {};

// As compare(), for arrays on the current device, of any types but 64-bit integers and f128. It
// runs on `stream`, after the work queued there, and returns when it is done. Throws
// std::runtime_error if CUDA fails, or no GPU is usable.
Comparison compare_on_device(Array a, Array b, CUstream_st* stream = nullptr,
                             const Tolerance& tolerance = {}, std::uint64_t first_position = 0);

}  // namespace repdiff
