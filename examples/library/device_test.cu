// Compares a fast intrinsic with the accurate function, where the results lie: in device memory.
#include <repdiff/cuda.h>

#include <iostream>
#include <stdexcept>

namespace {

constexpr unsigned kCount = 1 << 24;

__global__ void exponentials(float* accurate, float* fast) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = 10.0F * i / kCount;
  accurate[i] = expf(x);
  fast[i] = __expf(x);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace

int main() try {
  cudaStream_t stream = nullptr;
  float* accurate = nullptr;
  float* fast = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaMalloc(&accurate, kCount * sizeof(float)));
  check(cudaMalloc(&fast, kCount * sizeof(float)));
  exponentials<<<kCount / 256, 256, 0, stream>>>(accurate, fast);
  check(cudaGetLastError());

  const repdiff::Comparison comparison =
      repdiff::compare_on_device({accurate, kCount}, {fast, kCount}, stream);
  std::cout << comparison << '\n';
  return comparison ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
