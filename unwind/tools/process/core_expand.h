/* Compressed cores, as systemd stores them. The system's zstd, xz, lz4 or gzip expands them. */
#pragma once

#include "unwind/include/uncoil/inspect.h"
#include "unwind/tools/elf/span.h"

/* `*file` maps `path`. If it is compressed, it is replaced by a mapping of its contents. On failure
   it is unmapped. Sets `*damage` if only part of it could be expanded. */
bool core_expand(const char *path, struct span *file, const char **damage, uncoil_error *error);
