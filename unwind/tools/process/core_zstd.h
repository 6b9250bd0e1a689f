/* Cores that are compressed with zstd, as systemd stores them. */
#pragma once

#include "unwind/include/uncoil/inspect.h"
#include "unwind/tools/elf/span.h"

/* Replaces a mapped file that is compressed by a mapping of its contents, and leaves any other as
   it is. On failure the file is unmapped. */
bool core_expand(struct span *file, uncoil_error *error);
