// Lets one definition serve the host and a CUDA device.
#pragma once

#include <cstring>

#ifdef __CUDACC__
#define REPDIFF_SHARED __host__ __device__ __forceinline__
#else
#define REPDIFF_SHARED inline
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
