#!/bin/bash
# usage: same-events.sh UNWOUND DROP_IN PROGRAM [ARGUMENT...]
#
# Fails unless the program prints the same under the system's libgcc_s and under uncoil, with its
# cache on and off. Prints how often each event happened.
set -euo pipefail
unwound=$1 dropin=$2
shift 2

"$@" >"$1.libgcc"
for cache in on off; do
  "$unwound" LD_PRELOAD="$dropin" UNCOIL_CACHE=$cache "$@" >"$1.$cache"
  diff "$1.libgcc" "$1.$cache" | head -n 20 >&2
done
awk '{ count[$1]++ } END { for (event in count) print event, count[event] }' "$1.libgcc" | sort
