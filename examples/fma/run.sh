#!/bin/sh
# Builds the program and runs it in the current folder, leaving plain.f64, fused.f64 and truth.txt.
set -eu
"${CXX:-c++}" -O2 -ffp-contract=off -o expression "$(dirname "$0")/expression.cpp"
./expression
