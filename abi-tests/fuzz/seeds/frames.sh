#!/bin/sh
# usage: frames.sh OUTDIR
# Each part of frames.s as .eh_frame_hdr with .eh_frame, as .eh_frame alone, and as .debug_frame.
set -eu
source=$(cd "$(dirname "$0")" && pwd)/frames.s
cd "$1"

for part in 0 1 2; do
  echo '.cfi_sections .eh_frame, .debug_frame' |
    as --defsym PART=$part --gdwarf-cie-version=$((part == 0 ? 1 : part + 2)) - "$source" -o object
  ld --eh-frame-hdr -e 0 object -o program
  objcopy -O binary -j .eh_frame_hdr -j .eh_frame program header-$part
  objcopy --dump-section .eh_frame=eh-frame-$part --dump-section .debug_frame=debug-$part program
done
rm object program
