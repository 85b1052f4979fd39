#!/bin/sh
# Writes haswell.npz and sandybridge.npz in the current folder: the same gradients, from OpenBLAS's
# kernels with and without fused multiply-add. PYTHON names a Python that has NumPy.
set -eu

fail() {
  echo "run.sh: $1" >&2
  exit 2
}

grep -qw avx2 /proc/cpuinfo || fail "the Haswell kernel needs an x86-64 processor with AVX2"
for core in haswell sandybridge; do
  # OpenBLAS says which kernel it took, and passes over a name that it does not know.
  said=$(OPENBLAS_CORETYPE=$core OPENBLAS_VERBOSE=2 OPENBLAS_NUM_THREADS=1 \
    "${PYTHON:-python3}" "$(dirname "$0")/backprop.py" $core.npz 2>&1) || fail "$said"
  echo "$said" | grep -qi "Core: $core" ||
    fail "NumPy did not use OpenBLAS's $core kernel; on Debian, install libopenblas0-pthread"
done
