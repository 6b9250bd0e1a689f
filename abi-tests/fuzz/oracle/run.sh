#!/bin/sh
# usage: run.sh WORK_DIRECTORY EVERY_NTH_FDE FILE...
#
# Compares uncoil's rows with readelf's. A name with no slash is looked up as gcc would, and then on
# the PATH. See README.md.
set -eu

usage='usage: run.sh WORK_DIRECTORY EVERY_NTH_FDE FILE...'
root=$(cd "$(dirname "$0")/../../.." && pwd)
work=${1:?$usage} every=${2:?$usage}
: "${3:?$usage}"
shift 2

mkdir -p "$work"
gcc -O2 -D_GNU_SOURCE= -I"$root" -I"$root/unwind/include" -o "$work/compare" \
  "$root"/abi-tests/fuzz/oracle/*.c "$root"/unwind/core/dwarf/*.c \
  "$root"/unwind/core/site/site.c "$root"/unwind/core/site/usual_fde.c

status=0
for name; do
  file=$(gcc -print-file-name="$name")
  [ -f "$file" ] || file=$(command -v "$name") || file=$name
  readelf --debug-dump=no-follow-links,frames-interp "$file" |
    "$work/compare" "$file" "$every" || status=1
done
exit $status
