#!/bin/sh
# usage: core.sh OUTDIR
set -eu
root=$(dirname "$0")/../../..
for style in gnu sysv; do
  gcc -Os -fPIE -pie -rdynamic -Wl,-z,norelro,-z,noseparate-code,--build-id,--hash-style=$style \
    -I"$root" -I"$root/unwind/include" "$root/abi-tests/tools/process/Inputs/small_core.c" -o "$1/writer"
  "$1/writer" >"$1/$style.core"
done
rm "$1/writer"
