#!/bin/sh
# usage: registration.sh OUTDIR
set -eu
sh "$(dirname "$0")/frames.sh" "$1"
cd "$1"

# The first byte chooses the level. For tables, six more say what to register.
for table in eh-frame-*; do
  printf '\2\0\0\6\100\300\13' | cat - "$table" >"table-${table##*-}"
done
rm eh-frame-* header-* debug-*
for level in 0 1; do
  python3 -c "import random, sys
sys.stdout.buffer.write(bytes([$level]) + random.Random(1).randbytes(300 >> 2 * $level))" >level-$level
done
