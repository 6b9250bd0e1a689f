#include "unwind/tools/elf/codecs.h"

#include <dlfcn.h>
#include <lzma.h>
#include <pthread.h>
#define ZLIB_CONST
#include <zlib.h>
/* For a context in memory of ours, as a signal handler may not call malloc. */
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include "unwind/tools/elf/arena.h"

/* Twice what xz's strongest preset takes. */
enum { MAX_XZ_MEMORY = 130 << 20 };

const char codec_corrupt[] = "its compressed data is corrupt";
const char codec_needs_room[] = "its compressed data is cut short, or expands beyond reason";

#define BIND(library, table, name) ((*(void **)&(table).name = dlsym(library, #name)) != NULL)

static struct {
  bool is_there;
  __typeof__(inflateInit_) *inflateInit_;
  __typeof__(inflate) *inflate;
} zlib;

static struct {
  bool is_there;
  __typeof__(lzma_stream_buffer_decode) *lzma_stream_buffer_decode;
} xz;

static struct {
  bool is_there;
  __typeof__(ZSTD_isError) *ZSTD_isError;
  __typeof__(ZSTD_estimateDCtxSize) *ZSTD_estimateDCtxSize;
  __typeof__(ZSTD_initStaticDCtx) *ZSTD_initStaticDCtx;
  __typeof__(ZSTD_decompressDCtx) *ZSTD_decompressDCtx;
} zstd;

static void open_zlib(void) {
  void *library = dlopen("libz.so.1", RTLD_NOW | RTLD_LOCAL);
  zlib.is_there =
      library != NULL && BIND(library, zlib, inflateInit_) && BIND(library, zlib, inflate);
}

static void open_xz(void) {
  void *library = dlopen("liblzma.so.5", RTLD_NOW | RTLD_LOCAL);
  xz.is_there = library != NULL && BIND(library, xz, lzma_stream_buffer_decode);
}

static void open_zstd(void) {
  void *library = dlopen("libzstd.so.1", RTLD_NOW | RTLD_LOCAL);
  zstd.is_there = library != NULL && BIND(library, zstd, ZSTD_isError) &&
                  BIND(library, zstd, ZSTD_estimateDCtxSize) &&
                  BIND(library, zstd, ZSTD_initStaticDCtx) &&
                  BIND(library, zstd, ZSTD_decompressDCtx);
}

static pthread_once_t zlib_once = PTHREAD_ONCE_INIT, xz_once = PTHREAD_ONCE_INIT,
                      zstd_once = PTHREAD_ONCE_INIT;

void codecs_load(void) {
  pthread_once(&zlib_once, open_zlib);
  pthread_once(&xz_once, open_xz);
  pthread_once(&zstd_once, open_zstd);
}

static void *allocate_for_xz(void *arena, size_t count, size_t size) {
  return arena_allocate(arena, count, size);
}

static void *allocate_for_zlib(void *arena, uint32_t count, uint32_t size) {
  return arena_allocate(arena, count, size);
}

static void leave_in_arena(void *arena, void *memory) {
  (void)arena;
  (void)memory;
}

const char *codec_zlib(struct span packed, uint8_t *plain, size_t *size) {
  pthread_once(&zlib_once, open_zlib);
  if (!zlib.is_there)
    return "it is compressed, and libz.so.1 is not installed";
  if (packed.size > UINT32_MAX || *size > UINT32_MAX)
    return codec_needs_room;
  struct arena scratch = {0};
  z_stream stream = {.next_in = packed.data,
                     .avail_in = (uint32_t)packed.size,
                     .avail_out = (uint32_t)*size,
                     .zalloc = allocate_for_zlib,
                     .zfree = leave_in_arena,
                     .opaque = &scratch};
  stream.next_out = plain;
  const bool is_whole = zlib.inflateInit_(&stream, ZLIB_VERSION, sizeof stream) == Z_OK &&
                        zlib.inflate(&stream, Z_FINISH) == Z_STREAM_END;
  arena_release(&scratch);
  *size -= stream.avail_out;
  return is_whole ? NULL : codec_corrupt;
}

const char *codec_xz(struct span packed, uint8_t *plain, size_t *size) {
  pthread_once(&xz_once, open_xz);
  if (!xz.is_there)
    return "it is compressed, and liblzma.so.5 is not installed";
  struct arena scratch = {0};
  const lzma_allocator allocator = {allocate_for_xz, leave_in_arena, &scratch};
  const size_t room = *size;
  *size = 0;
  const lzma_ret result =
      xz.lzma_stream_buffer_decode(&(uint64_t){MAX_XZ_MEMORY}, 0, &allocator, packed.data,
                                   &(size_t){0}, packed.size, plain, size, room);
  arena_release(&scratch);
  if (result == LZMA_MEMLIMIT_ERROR)
    return "its compressed data asks for too much memory";
  return result == LZMA_OK ? NULL : result == LZMA_BUF_ERROR ? codec_needs_room : codec_corrupt;
}

const char *codec_zstd(struct span packed, uint8_t *plain, size_t *size) {
  pthread_once(&zstd_once, open_zstd);
  if (!zstd.is_there)
    return "it is compressed, and libzstd.so.1 is not installed";
  struct arena scratch = {0};
  const size_t needed = zstd.ZSTD_estimateDCtxSize();
  void *memory = arena_allocate(&scratch, needed, 1);
  ZSTD_DCtx *context = memory != NULL ? zstd.ZSTD_initStaticDCtx(memory, needed) : NULL;
  if (context != NULL)
    *size = zstd.ZSTD_decompressDCtx(context, plain, *size, packed.data, packed.size);
  arena_release(&scratch);
  return context == NULL ? "out of memory" : zstd.ZSTD_isError(*size) ? codec_corrupt : NULL;
}
