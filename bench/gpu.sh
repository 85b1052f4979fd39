#!/usr/bin/env bash
# Builds only the kernel, checks the GPU against the CPU bit for bit, and times it. It needs CMake, a
# C++20 compiler and nvcc; no network and no other library.
set -euo pipefail
cd "$(dirname "$0")/.."

build="build-gpu"
cmake -S . -B "$build" -DREPDIFF_KERNEL_ONLY=ON -DREPDIFF_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES=native >/dev/null
cmake --build "$build" --parallel "$(nproc)" --target gpu_check bench_gpu >/dev/null
"$build/gpu_check"
"$build/bench_gpu"
if python3 -c 'import torch' 2>/dev/null; then
  python3 bench/torch_peer.py
else
  echo "PyTorch is not installed, so it was not timed."
fi
