#include "unwind/tools/elf/compressed.h"

#include <dlfcn.h>
#include <pthread.h>

#include "unwind/core/base/text.h"

enum {
  Z_OK = 0,
  Z_STREAM_END = 1,
  Z_FINISH = 4,
  DEFLATE_BEST_RATIO = 1032,
  COMPRESSED_BY_ZSTD = 2
};

/* The ABI of libz.so.1, so that the build needs no zlib.h. */
struct z_stream {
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

static struct {
  int (*begin)(struct z_stream *stream, const char *version, int stream_size);
  int (*inflate)(struct z_stream *stream, int flush);
} zlib;

static void open_zlib(void) {
  void *library = dlopen("libz.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == NULL)
    return;
  *(void **)&zlib.begin = dlsym(library, "inflateInit_");
  *(void **)&zlib.inflate = dlsym(library, "inflate");
}

bool zlib_load(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_zlib);
  return zlib.begin != NULL && zlib.inflate != NULL;
}

static void *allocate_in_arena(void *arena, uint32_t count, uint32_t size) {
  return arena_allocate(arena, count, size);
}

static void leave_in_arena(void *arena, void *memory) {
  (void)arena;
  (void)memory;
}

static const char *inflate_bytes(struct span packed, uint64_t size, struct arena *arena,
                                 struct span *contents) {
  if (!zlib_load())
    return "it is compressed, and libz.so.1 is not installed";
  if (size / DEFLATE_BEST_RATIO > packed.size)
    return "its compressed data is corrupt";
  if (size > UINT32_MAX || packed.size > UINT32_MAX)
    return "it is compressed, and larger than 4 GiB";
  uint8_t *plain = arena_allocate(arena, size, 1);
  if (plain == NULL)
    return "out of memory";
  struct arena scratch = {0};
  struct z_stream stream = {.next_in = packed.data,
                            .avail_in = (uint32_t)packed.size,
                            .next_out = plain,
                            .avail_out = (uint32_t)size,
                            .allocate = allocate_in_arena,
                            .release = leave_in_arena,
                            .opaque = &scratch};
  const bool is_whole = zlib.begin(&stream, "1", sizeof stream) == Z_OK &&
                        zlib.inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
  arena_release(&scratch);
  if (!is_whole)
    return "its compressed data is corrupt";
  *contents = (struct span){plain, size};
  return NULL;
}

const char *section_contents(const struct elf *elf, const Elf64_Shdr *section, struct arena *arena,
                             struct span *contents) {
  *contents = (struct span){0};
  const struct span stored = elf_section_bytes(elf, section);
  if (stored.data == NULL)
    return section->sh_type == SHT_NOBITS ? NULL : "it lies beyond the end of the file";

  if ((section->sh_flags & SHF_COMPRESSED) != 0) {
    Elf64_Chdr header;
    if (!span_read(stored, 0, &header, sizeof header))
      return "its compressed data is corrupt";
    if (header.ch_type != ELFCOMPRESS_ZLIB)
      return header.ch_type == COMPRESSED_BY_ZSTD ? "it is compressed with zstd, not zlib"
                                                  : "it is compressed in an unknown way";
    return inflate_bytes(span_up_to(stored, sizeof header, UINT64_MAX), header.ch_size, arena,
                         contents);
  }
  /* The older GNU form: "ZLIB", and a big-endian size. */
  uint64_t size;
  if (text_after(elf_section_name(elf, section), ".zdebug") != NULL &&
      span_read(stored, 4, &size, sizeof size) && memcmp(stored.data, "ZLIB", 4) == 0)
    return inflate_bytes(span_up_to(stored, 4 + sizeof size, UINT64_MAX), __builtin_bswap64(size),
                         arena, contents);
  *contents = stored;
  return NULL;
}
