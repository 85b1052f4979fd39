#!/bin/sh
# An external diff driver for git, which passes: path old-file old-id old-mode new-file ...
# git gives up at any status but 0, so the verdict is only printed.
printf 'repdiff %s\n' "$1"
if [ $# -eq 1 ]; then
  echo "unmerged"
elif [ "$2" = /dev/null ]; then
  echo "added"
elif [ "$5" = /dev/null ]; then
  echo "deleted"
else
  repdiff -- "$2" "$5" 2>&1 || true
fi
