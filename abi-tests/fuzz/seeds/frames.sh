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

# A data alignment of -1, which lets a register be saved between two slots.
as -o object <<'END'
  .long 12, 0; .byte 1, 0, 1, 0x7f, 16, 0x0c, 7, 32
  .long 24, 20; .quad 0x1000, 16; .byte 0x90, 8, 0x83, 20
END
objcopy -O binary -j .text object eh-frame-unaligned

# The usual CIEs with absolute pointers: a program's that is not position-independent, and a JIT's.
as -o object <<'END'
  .long 28, 0; .ascii "\1zPLR\0"; .byte 1, 0x78, 16, 7, 3; .long 0x2000; .byte 3, 0x1b, 0x0c, 7, 8, 0x90, 1, 0, 0
  .long 20, 36, 0x1000, 16; .byte 4; .long 0x3000; .byte 0x41, 0x0e, 16
  .long 20, 0; .ascii "\1zR\0"; .byte 1, 0x78, 16, 1, 0, 0x0c, 7, 8, 0x90, 1, 0, 0
  .long 24, 28; .quad 0x1000, 16; .byte 0, 0x41, 0x0e, 16
  .byte 0
END
objcopy -O binary -j .text object eh-frame-absolute
rm object program
