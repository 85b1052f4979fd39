// Lets one definition serve the host and a CUDA device.
#pragma once

#include <cstring>

#ifdef __CUDACC__
#define REPDIFF_SHARED __host__ __device__ __forceinline__
#define REPDIFF_SHARED_RARELY inline __host__ __device__ __noinline__
#else
#define REPDIFF_SHARED inline
#define REPDIFF_SHARED_RARELY inline
#endif

// On a GPU, an array stays in registers only if the loops over it are unrolled.
#ifdef __CUDA_ARCH__
#define REPDIFF_UNROLL _Pragma("unroll")
#else
#define REPDIFF_UNROLL
#endif

namespace repdiff {

// std::bit_cast is not available in device code.
template <class To, class From>
REPDIFF_SHARED To bits_as(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace repdiff
