#include <stdexcept>

#include "api/state.h"
#include "kernel/cuda/device.h"
#include "kernel/wide.h"
#include "repdiff/cuda.h"

namespace repdiff {

Comparison compare_on_device(Array a, Array b, CUstream_st* stream, const Tolerance& tolerance,
                             std::uint64_t first_position) {
  auto state = std::make_shared<Comparison::State>(a, b, tolerance);
  const Pairing pairing = state->pairing();
  if (is_wide(pairing.a) || is_wide(pairing.b)) {
    throw std::invalid_argument("repdiff: 64-bit integers and f128 are compared only on the CPU");
  }
  state->summary = cuda::summarise_resident(pairing, a.data, b.data, a.size, stream);
  state->summary.relocate([&](std::uint64_t position) { return first_position + position; });
  return Comparison(std::move(state));
}

}  // namespace repdiff
