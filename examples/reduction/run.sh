#!/bin/sh
# Builds the program and runs it in the current folder, leaving first.f64 and five runs.
set -eu
"${CXX:-c++}" -O2 -o reduction "$(dirname "$0")/reduction.cpp"
./reduction
