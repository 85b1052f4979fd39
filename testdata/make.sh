#!/usr/bin/env bash
# Writes the sample files again: model.cpp built plainly (old), with fast math (new), and with a
# planted bug (bug). Another compiler or processor gives other last bits, so the output that the
# README shows then needs updating too.
set -euo pipefail
cd "$(dirname "$0")"
program=$(mktemp)
trap 'rm -f "$program"' EXIT
read -ra libraries <<<"$(pkg-config --cflags --libs netcdf hdf5) -leccodes"

write() {
  "${CXX:-c++}" -std=c++20 "${@:2}" model.cpp -o "$program" "${libraries[@]}"
  "$program" "$1"
}
write old -O2 -ffp-contract=off
write new -O3 -ffast-math -mfma
write bug -O3 -ffast-math -mfma -DPLANTED_BUG
rm bug.h5 bug.f32
