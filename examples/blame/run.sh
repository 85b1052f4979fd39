#!/bin/sh
# Compiles a program in three languages into old/ and, with -ffast-math, into new/. Then finds the
# object that the flag breaks.
set -eu
source=$(dirname "$0")
compile() {
  folder=$1
  shift
  mkdir -p "$folder"
  for file in grid.c main.cpp sum.c wave.f90; do
    gcc -g "$@" -c "$source/$file" -o "$folder/${file%.*}.o"
  done
}
compile old -O2
compile new -O2 -ffast-math
# shellcheck disable=SC2016 # blame.sh sets these.
"$source/blame.sh" old new 'g++ -o model "$@" -lgfortran && ./model >"$OUT/heat.txt"'
