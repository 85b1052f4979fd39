#!/usr/bin/env bash
# Finds the object file that changes a program's results, by linking mixtures of two builds.
# Usage: blame.sh OLD NEW COMMAND [OPTION...]
# OLD and NEW are folders with the same .o files. The shell command COMMAND links the objects "$@",
# and runs the program so that it writes into the folder "$OUT". The options are repdiff's, and
# REPDIFF may name that program.
# Exit status: 0 an object was named, 1 the builds agree, 2 trouble.
set -euo pipefail

fail() {
  echo "blame.sh: $1" >&2
  exit 2
}
[[ $# -ge 3 && -d $1 && -d $2 ]] || fail "usage: blame.sh OLD NEW COMMAND [OPTION...]"
old=$1 new=$2 command=$3
options=("${@:4}")

objects_in() { (cd "$1" && find . -name '*.o' | cut -c 3- | LC_ALL=C sort); }
[[ $(objects_in "$old") == "$(objects_in "$new")" ]] || fail "$old and $new have different .o files"
mapfile -t objects < <(objects_in "$old")
suspects=()
for object in "${objects[@]}"; do
  cmp -s "$old/$object" "$new/$object" || suspects+=("$object")
done
((${#suspects[@]} > 0)) || fail "no .o file differs between $old and $new"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# run NAME OBJECT... takes those objects from NEW and the rest from OLD, always in the same order.
run() {
  local out=$scratch/$1 paths=() object
  local -A folder_of=()
  for object in "${@:2}"; do folder_of[$object]=$new; done
  for object in "${objects[@]}"; do paths+=("${folder_of[$object]:-$old}/$object"); done
  rm -rf "$out"
  mkdir "$out"
  OUT=$out sh -c "$command" sh "${paths[@]}" </dev/null >"$scratch/log" 2>&1 && return
  tail "$scratch/log" >&2
  fail "the command failed with $(($# - 1)) new objects"
}

# passes TITLE OBJECT... says whether the results with those new objects agree with OLD's.
passes() {
  local status=0 verdicts=(passes fails)
  run mixed "${@:2}"
  "${REPDIFF:-repdiff}" -q "${options[@]}" "$scratch/old" "$scratch/mixed" 2>"$scratch/log" ||
    status=$?
  ((status <= 1)) || fail "$(<"$scratch/log")"
  echo "$1: ${verdicts[status]}"
  return $status
}

run old
good=0 bad=${#suspects[@]}
if passes "all $bad new" "${suspects[@]}"; then
  echo "no object is to blame; look at the libraries and the link's flags"
  exit 1
fi
# The first $good new objects pass together, and the first $bad fail.
while ((bad - good > 1)); do
  middle=$(((good + bad) / 2))
  if passes "first $middle new" "${suspects[@]:0:middle}"; then good=$middle; else bad=$middle; fi
done
blamed=${suspects[good]}
echo "to blame: $blamed"

if ((good > 0)) && passes "only $blamed new" "$blamed"; then
  echo "it fails only together with one or more of: ${suspects[*]:0:good}"
fi
if ((bad < ${#suspects[@]})) && ! passes "all but $blamed new" "${suspects[@]:0:good}" "${suspects[@]:bad}"; then
  echo "another is to blame too; copy $old/$blamed to $new/$blamed, and search again"
fi
