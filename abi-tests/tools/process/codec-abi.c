// uncoil builds without the decompressors' headers, so what it declares for itself is checked here.
//
// REQUIRES: codec-headers
// RUN: %cc -I%root -fsyntax-only %s
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "unwind/tools/elf/codec_abi.h"

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours)
#define SAME_MEMBER(ours, member, theirs, their_member)                                            \
  SAME(offsetof(struct ours, member), offsetof(theirs, their_member));                             \
  SAME(sizeof((struct ours){0}.member), sizeof((theirs){0}.their_member))

SAME(ZLIB_OK, Z_OK);
SAME(ZLIB_STREAM_END, Z_STREAM_END);
SAME(ZLIB_FINISH, Z_FINISH);
SAME(sizeof(struct zlib_stream), sizeof(z_stream));
SAME_MEMBER(zlib_stream, next_in, z_stream, next_in);
SAME_MEMBER(zlib_stream, avail_in, z_stream, avail_in);
SAME_MEMBER(zlib_stream, next_out, z_stream, next_out);
SAME_MEMBER(zlib_stream, avail_out, z_stream, avail_out);
SAME_MEMBER(zlib_stream, allocate, z_stream, zalloc);
SAME_MEMBER(zlib_stream, release, z_stream, zfree);
SAME_MEMBER(zlib_stream, opaque, z_stream, opaque);

SAME(XZ_OK, LZMA_OK);
SAME(XZ_OVER_MEMORY_LIMIT, LZMA_MEMLIMIT_ERROR);
SAME(XZ_NEEDS_ROOM, LZMA_BUF_ERROR);
SAME_MEMBER(xz_allocator, allocate, lzma_allocator, alloc);
SAME_MEMBER(xz_allocator, release, lzma_allocator, free);
SAME_MEMBER(xz_allocator, opaque, lzma_allocator, opaque);

SAME_MEMBER(zstd_buffer, data, ZSTD_inBuffer, src);
SAME_MEMBER(zstd_buffer, size, ZSTD_inBuffer, size);
SAME_MEMBER(zstd_buffer, position, ZSTD_inBuffer, pos);
SAME_MEMBER(zstd_buffer, data, ZSTD_outBuffer, dst);
SAME_MEMBER(zstd_buffer, size, ZSTD_outBuffer, size);
SAME_MEMBER(zstd_buffer, position, ZSTD_outBuffer, pos);
