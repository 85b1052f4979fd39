#!/bin/sh
# For `git bisect run`: bisect.sh COMMAND [OPTION...] REFERENCE RESULT
# Runs the shell command COMMAND, which must write RESULT afresh, and compares. A commit that does not
# build or run, or whose result cannot be compared, is skipped (125) rather than blamed.
if [ $# -lt 3 ] || ! command -v repdiff >/dev/null; then
  echo "usage, with repdiff on the PATH: $0 COMMAND [OPTION...] REFERENCE RESULT" >&2
  exit 128
fi
sh -c "$1" || exit 125
shift
repdiff -q "$@"
status=$?
[ $status -ne 2 ] || exit 125
exit $status
