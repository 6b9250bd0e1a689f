/* What uncoil uses of libz.so.1, liblzma.so.5 and libzstd.so.1. A test holds it to their headers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { ZLIB_OK = 0, ZLIB_STREAM_END = 1, ZLIB_FINISH = 4 };

struct zlib_stream {
  const uint8_t *next_in;
  uint32_t avail_in;
  uint64_t total_in;
  uint8_t *next_out;
  uint32_t avail_out;
  uint64_t total_out;
  const char *message;
  void *state;
  void *(*allocate)(void *opaque, uint32_t count, uint32_t size);
  void (*release)(void *opaque, void *memory);
  void *opaque;
  int data_type;
  uint64_t adler, reserved;
};

enum { XZ_OK = 0, XZ_OVER_MEMORY_LIMIT = 6, XZ_NEEDS_ROOM = 10 };

struct xz_allocator {
  void *(*allocate)(void *opaque, size_t count, size_t size);
  void (*release)(void *opaque, void *memory);
  void *opaque;
};

/* For input and output alike. */
struct zstd_buffer {
  void *data;
  size_t size, position;
};
