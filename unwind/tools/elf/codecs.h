/* The system's decompressors: zlib, xz's liblzma and libzstd. Each is opened when first needed, and
   the build needs none of their headers. A result is null, or a phrase that says what went wrong. */
#pragma once

#include "unwind/tools/elf/span.h"

/* Opens all three, once in the life of the process. After that the codec_ calls are signal-safe. */
void codecs_load(void);

extern HIDDEN const char codec_corrupt[], codec_needs_room[];

/* Each expands all of `packed` into at most `*size` bytes, and sets that to how many it made. */
const char *codec_zlib(struct span packed, uint8_t *plain, size_t *size);
const char *codec_xz(struct span packed, uint8_t *plain, size_t *size);
const char *codec_zstd(struct span packed, uint8_t *plain, size_t *size);

/* For what is too large to expand at once. These use malloc. */
struct zstd_stream {
  void *state;
  struct span packed; /* What is left of it. */
};

const char *zstd_stream_open(struct zstd_stream *stream, struct span packed);
/* Makes `*size` bytes, or fewer where the data ends. */
const char *zstd_stream_read(struct zstd_stream *stream, uint8_t *plain, size_t *size);
void zstd_stream_close(struct zstd_stream *stream);
