#!/usr/bin/env bash
# Gates a change of compiler flags on the flow model, and then a small change of its viscosity.
# Usage: gate.sh NEW_FOLDER. CXX and REPDIFF name the programs, and REAL may be float or double.
set -euo pipefail
source=$(realpath "$(dirname "$0")")
repdiff=$(realpath "$(command -v "${REPDIFF:-repdiff}")")
mkdir "$1"
cd "$1"
read -ra libraries <<<"$(pkg-config --cflags --libs netcdf) -leccodes"

compile() { "${CXX:-c++}" -std=c++20 -DREAL="${REAL:-float}" "$@" "${libraries[@]}"; }
compile -c "$source/main.cpp"
compile -o old -O2 -ffp-contract=off "$source/dynamics.cpp" main.o
compile -o new -O3 -ffast-math -march=native "$source/dynamics.cpp" main.o

./old ref.nc
"$repdiff" calibrate ref.nc --run './old {}/ref.nc' -o flow.toml

./new new.nc
"$repdiff" --policy flow.toml ref.nc new.nc

./new bug.nc viscosity=0.001
if "$repdiff" --policy flow.toml --report bug.html ref.nc bug.nc; then
  echo "the bug was not caught" >&2
  exit 1
fi
