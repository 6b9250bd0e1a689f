/* The system's decompressors: zlib, xz's liblzma and libzstd. Each is opened when first needed.
   A result is null, or a phrase that says what went wrong. */
#pragma once

#include "unwind/tools/elf/span.h"

/* Opens all three, once in the life of the process. After that the codec_ calls are signal-safe. */
void codecs_load(void);

extern HIDDEN const char codec_corrupt[], codec_needs_room[];

/* Each expands all of `packed` into at most `*size` bytes, and sets that to how many it made. */
const char *codec_zlib(struct span packed, uint8_t *plain, size_t *size);
const char *codec_xz(struct span packed, uint8_t *plain, size_t *size);
const char *codec_zstd(struct span packed, uint8_t *plain, size_t *size);
