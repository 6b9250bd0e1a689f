#!/bin/sh
# usage: index.sh OUTDIR
# An index at 0x400000 with a group of three FDEs and a provider's chain, for code at 0x10000.
set -eu
python3 - >"$1/group-and-chain" <<'END'
import struct
import sys

BASE, CODE = 0x400000, 0x10000
NODE, GROUP_RANGE, PROVIDER_RANGE, GROUP, TABLE = 16, 56, 112, 176, 240
RECORD, NAME, ROOT, OLDER, NEWER, END = 336, 504, 512, 520, 552, 584
image = bytearray(END)


def put(offset, layout, *values):
    struct.pack_into("<" + layout, image, offset, *values)


put(0, "Q", BASE + NODE)
put(NODE, "5Q", 512 + 69, CODE, CODE + 64, BASE + GROUP_RANGE + 1, BASE + PROVIDER_RANGE + 1)
put(GROUP_RANGE, "5QII", 256, CODE, CODE + 48, BASE + TABLE + 16, BASE + GROUP, 16, 72)
put(PROVIDER_RANGE, "5QII", 512 + 2, CODE + 48, CODE + 64, BASE + RECORD, BASE + NAME, 0, 176)
put(TABLE, "II8B", 12, 0, 1, 0, 1, 0x78, 16, 0x0C, 7, 8)
for i in range(3):
    put(TABLE + 16 + 24 * i, "IIQQ", 20, 20 + 24 * i, CODE + 16 * i, 16)
    put(GROUP + 16 + 8 * i, "HHI", 16 * i, 16 * i + 16, 24 * i)

# A context is: the one before, the key, a name, and the caller's %rsp.
put(RECORD + 40, "QII I3i I3i iiI", BASE + ROOT, 1, 7, 0, 0, 0, 0, 1, 16, 0, 0, 0, 8, 1 << 7)
put(RECORD + 100 + 4 * 7, "i", 24)
put(NAME, "8s", b"name")
put(ROOT, "Q", BASE + NEWER)
put(OLDER, "4Q", 0, 0x7000, BASE + NAME, BASE + 8)
put(NEWER, "4Q", BASE + OLDER, 0x6000, 0, 0)
sys.stdout.buffer.write(image)
END
