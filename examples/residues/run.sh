#!/bin/sh
# Builds the program and runs it twice in the current folder, leaving down/ and up/.
set -eu
"${FC:-gfortran}" -o residues "$(dirname "$0")/residues.f90"
for order in down up; do
  mkdir -p $order
  (cd $order && ../residues $order >run.log)
done
