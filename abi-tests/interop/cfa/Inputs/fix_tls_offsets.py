"""usage: fix_tls_offsets.py OBJECT

Debian compiles libluajit-5.1.a for executables, so its one thread-local variable keeps it out of
shared objects. This resolves the references to it, to the 64 bytes that plugin-host.c sets aside.
"""

import struct
import sys
from pathlib import Path

SHT_RELA, R_X86_64_TPOFF32 = 4, 23
SECTION_HEADER, RELOCATION = struct.Struct("<IIQQQQIIQQ"), struct.Struct("<QIIq")

path = Path(sys.argv[1])
image = bytearray(path.read_bytes())
table, count = struct.unpack_from("<Q12xH", image, 40)
sections = list(SECTION_HEADER.iter_unpack(image[table : table + count * SECTION_HEADER.size]))

for _, kind, _, _, start, size, _, target, _, _ in sections:
    for entry in range(start, start + size, RELOCATION.size) if kind == SHT_RELA else ():
        offset, relocation, _, addend = RELOCATION.unpack_from(image, entry)
        if relocation == R_X86_64_TPOFF32:
            struct.pack_into("<i", image, sections[target][4] + offset, addend - 64)
            RELOCATION.pack_into(image, entry, offset, 0, 0, 0)
path.write_bytes(image)
