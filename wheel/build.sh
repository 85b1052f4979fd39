#!/usr/bin/env bash
# Builds the program with conda-forge's compiler, and leaves it in dist/ as a wheel that holds every
# library but glibc.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
build=$PWD/build-wheel
glibc=2.28

if ! command -v micromamba >/dev/null; then
  echo "dev: the wheel is built with micromamba, which is not on the PATH." \
    "Install it from https://mamba.readthedocs.io, or see docs/install.md for other ways." >&2
  exit 2
fi

if ! cmp -s wheel/environment.yml "$build/environment.yml"; then
  rm -rf "$build"
  CONDA_OVERRIDE_GLIBC=$glibc micromamba create --yes --prefix "$build/env" --override-channels \
    --channel conda-forge --file wheel/environment.yml
  cp wheel/environment.yml "$build"
fi

# The caller's flags, such as -march=native, must not reach a wheel for other machines.
in_env() { env -u CFLAGS -u CXXFLAGS -u CPPFLAGS -u LDFLAGS micromamba run --prefix "$build/env" "$@"; }

rm -rf "$build/plain" "$build/unpacked"
in_env python -m build --wheel --no-isolation --outdir "$build/plain" \
  -Cbuild-dir="$build/cmake" -Ccmake.define.CMAKE_PREFIX_PATH="$build/env" \
  -Cwheel.tags="py3-none-manylinux_${glibc/./_}_$(uname -m)"
in_env wheel unpack "$build"/plain/*.whl --dest "$build/unpacked"
in_env python wheel/bundle.py "$build/env" "$build"/unpacked/*
mkdir -p dist
in_env wheel pack "$build"/unpacked/* --dest-dir dist
