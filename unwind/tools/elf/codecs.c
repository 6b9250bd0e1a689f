#include "unwind/tools/elf/codecs.h"

#include <dlfcn.h>
#include <pthread.h>

#include "unwind/tools/elf/arena.h"
#include "unwind/tools/elf/codec_abi.h"

/* Twice what xz's strongest preset takes. */
enum { MAX_XZ_MEMORY = 130 << 20 };

const char codec_corrupt[] = "its compressed data is corrupt";
const char codec_needs_room[] = "its compressed data is cut short, or expands beyond reason";
static const char no_zstd[] = "it is compressed, and libzstd.so.1 is not installed";

static struct {
  bool is_there;
  int (*begin)(struct zlib_stream *stream, const char *version, int stream_size);
  int (*inflate)(struct zlib_stream *stream, int flush);
} zlib;

static struct {
  bool is_there;
  int (*decode)(uint64_t *memory_limit, uint32_t flags, const struct xz_allocator *allocator,
                const uint8_t *in, size_t *in_position, size_t in_size, uint8_t *out,
                size_t *out_position, size_t out_size);
} xz;

static struct {
  bool is_there;
  unsigned (*is_error)(size_t result);
  size_t (*context_size)(void);
  void *(*context_in)(void *memory, size_t size);
  size_t (*decompress)(void *context, void *out, size_t out_size, const void *in, size_t in_size);
  void *(*new_stream)(void);
  size_t (*continue_stream)(void *stream, struct zstd_buffer *out, struct zstd_buffer *in);
  size_t (*free_stream)(void *stream);
} zstd;

#define BIND(library, function, name) ((*(void **)&(function) = dlsym(library, name)) != NULL)

static void open_zlib(void) {
  void *library = dlopen("libz.so.1", RTLD_NOW | RTLD_LOCAL);
  zlib.is_there = library != NULL && BIND(library, zlib.begin, "inflateInit_") &&
                  BIND(library, zlib.inflate, "inflate");
}

static void open_xz(void) {
  void *library = dlopen("liblzma.so.5", RTLD_NOW | RTLD_LOCAL);
  xz.is_there = library != NULL && BIND(library, xz.decode, "lzma_stream_buffer_decode");
}

static void open_zstd(void) {
  void *library = dlopen("libzstd.so.1", RTLD_NOW | RTLD_LOCAL);
  zstd.is_there = library != NULL && BIND(library, zstd.is_error, "ZSTD_isError") &&
                  BIND(library, zstd.context_size, "ZSTD_estimateDCtxSize") &&
                  BIND(library, zstd.context_in, "ZSTD_initStaticDCtx") &&
                  BIND(library, zstd.decompress, "ZSTD_decompressDCtx") &&
                  BIND(library, zstd.new_stream, "ZSTD_createDStream") &&
                  BIND(library, zstd.continue_stream, "ZSTD_decompressStream") &&
                  BIND(library, zstd.free_stream, "ZSTD_freeDStream");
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
  struct zlib_stream stream = {.next_in = packed.data,
                               .avail_in = (uint32_t)packed.size,
                               .avail_out = (uint32_t)*size,
                               .allocate = allocate_for_zlib,
                               .release = leave_in_arena,
                               .opaque = &scratch};
  stream.next_out = plain;
  const bool is_whole = zlib.begin(&stream, "1", sizeof stream) == ZLIB_OK &&
                        zlib.inflate(&stream, ZLIB_FINISH) == ZLIB_STREAM_END;
  arena_release(&scratch);
  *size -= stream.avail_out;
  return is_whole ? NULL : codec_corrupt;
}

const char *codec_xz(struct span packed, uint8_t *plain, size_t *size) {
  pthread_once(&xz_once, open_xz);
  if (!xz.is_there)
    return "it is compressed, and liblzma.so.5 is not installed";
  struct arena scratch = {0};
  const struct xz_allocator allocator = {allocate_for_xz, leave_in_arena, &scratch};
  const size_t room = *size;
  *size = 0;
  const int result = xz.decode(&(uint64_t){MAX_XZ_MEMORY}, 0, &allocator, packed.data, &(size_t){0},
                               packed.size, plain, size, room);
  arena_release(&scratch);
  if (result == XZ_OVER_MEMORY_LIMIT)
    return "its compressed data asks for too much memory";
  return result == XZ_OK ? NULL : result == XZ_NEEDS_ROOM ? codec_needs_room : codec_corrupt;
}

const char *codec_zstd(struct span packed, uint8_t *plain, size_t *size) {
  pthread_once(&zstd_once, open_zstd);
  if (!zstd.is_there)
    return no_zstd;
  struct arena scratch = {0};
  void *memory = arena_allocate(&scratch, zstd.context_size(), 1);
  void *context = memory != NULL ? zstd.context_in(memory, zstd.context_size()) : NULL;
  if (context != NULL)
    *size = zstd.decompress(context, plain, *size, packed.data, packed.size);
  arena_release(&scratch);
  return context == NULL ? "out of memory" : zstd.is_error(*size) ? codec_corrupt : NULL;
}

const char *zstd_stream_open(struct zstd_stream *stream, struct span packed) {
  pthread_once(&zstd_once, open_zstd);
  *stream = (struct zstd_stream){zstd.is_there ? zstd.new_stream() : NULL, packed};
  return !zstd.is_there ? no_zstd : stream->state == NULL ? "out of memory" : NULL;
}

/* libzstd refuses a window of more than 128 MiB, which bounds its memory. */
const char *zstd_stream_read(struct zstd_stream *stream, uint8_t *plain, size_t *size) {
  struct zstd_buffer in = {pointer_at(address_of(stream->packed.data)), stream->packed.size, 0};
  struct zstd_buffer out = {.size = *size};
  out.data = plain;
  size_t progress;
  do {
    progress = in.position + out.position;
    if (zstd.is_error(zstd.continue_stream(stream->state, &out, &in)))
      return codec_corrupt;
  } while (out.position < out.size && in.position + out.position != progress);
  stream->packed = span_up_to(stream->packed, in.position, UINT64_MAX);
  *size = out.position;
  return NULL;
}

void zstd_stream_close(struct zstd_stream *stream) {
  if (stream->state != NULL)
    zstd.free_stream(stream->state);
}
