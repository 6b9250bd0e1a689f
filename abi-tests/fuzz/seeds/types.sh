#!/bin/sh
# usage: types.sh OUTDIR
set -eu
source=$(cd "$(dirname "$0")" && pwd)/types.s
cd "$1"

for encoding in 0x9b 0x03 0x00; do
  as --defsym ENCODING=$encoding "$source" -o object
  ld -Ttext=0x400000 -e 0 --oformat binary object -o "encoding-$encoding"
done
rm object
