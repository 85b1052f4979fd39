#include "kernel/cuda/device.h"

namespace repdiff::cuda {
namespace {

[[noreturn]] void refuse() {
  throw Error("repdiff was built without CUDA; rebuild it with nvcc on the PATH");
}

}  // namespace

std::unique_ptr<Accumulator> make_accumulator(const Pairing& /*pairing*/) { refuse(); }

Summary summarise_resident(const Pairing& /*pairing*/, const void* /*a*/, const void* /*b*/,
                           std::uint64_t /*count*/, CUstream_st* /*stream*/, unsigned /*blocks*/) {
  refuse();
}

}  // namespace repdiff::cuda
