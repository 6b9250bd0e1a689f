#include "unwind/tools/elf/compressed.h"

#include "unwind/core/base/text.h"
#include "unwind/tools/elf/codecs.h"
#include "unwind/tools/elf/newer_numbers.h"

/* The first is the best that deflate can do, and far beyond what the others make of a real table. */
enum { MAX_RATIO = 1032, ALWAYS_ALLOWED_BYTES = 1 << 20, USUAL_XZ_RATIO = 16 };

typedef const char *codec(struct span packed, uint8_t *plain, size_t *size);

static uint64_t allowed_size(struct span packed) {
  const uint64_t size = ALWAYS_ALLOWED_BYTES + MAX_RATIO * packed.size;
  return size < UINT32_MAX ? size : UINT32_MAX;
}

static const char *expand_into(size_t room, codec *decode, struct span packed, struct arena *arena,
                               struct span *contents) {
  uint8_t *plain = arena_allocate(arena, room, 1);
  const char *error = plain != NULL ? decode(packed, plain, &room) : "out of memory";
  *contents = error == NULL ? (struct span){plain, room} : (struct span){0};
  return error;
}

static const char *expand_exactly(uint64_t size, codec *decode, struct span packed,
                                  struct arena *arena, struct span *contents) {
  if (size > allowed_size(packed))
    return codec_needs_room;
  const char *error = expand_into(size, decode, packed, arena, contents);
  if (error != NULL || contents->size == size)
    return error;
  *contents = (struct span){0};
  return codec_corrupt;
}

/* Nothing says beforehand how large it is. Room that is not used costs no memory. */
static const char *expand_xz(struct span packed, struct arena *arena, struct span *contents) {
  const uint64_t most = allowed_size(packed), usual = USUAL_XZ_RATIO * packed.size;
  const char *error = expand_into(usual < most ? usual : most, codec_xz, packed, arena, contents);
  return error == codec_needs_room ? expand_into(most, codec_xz, packed, arena, contents) : error;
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
      return codec_corrupt;
    if (header.ch_type != ELFCOMPRESS_ZLIB && header.ch_type != ELFCOMPRESS_ZSTD)
      return "it is compressed in an unknown way";
    return expand_exactly(header.ch_size,
                          header.ch_type == ELFCOMPRESS_ZLIB ? codec_zlib : codec_zstd,
                          span_up_to(stored, sizeof header, UINT64_MAX), arena, contents);
  }
  const char *name = elf_section_name(elf, section);
  if (text_equal(name, ".gnu_debugdata"))
    return expand_xz(stored, arena, contents);
  /* "ZLIB", and a big-endian size. */
  uint64_t size;
  if (text_after(name, ".zdebug") != NULL && span_read(stored, 4, &size, sizeof size) &&
      memcmp(stored.data, "ZLIB", 4) == 0)
    return expand_exactly(__builtin_bswap64(size), codec_zlib,
                          span_up_to(stored, 4 + sizeof size, UINT64_MAX), arena, contents);
  *contents = stored;
  return NULL;
}

struct span section_named(const struct elf *elf, const char *name, struct arena *arena) {
  Elf64_Shdr section;
  struct span contents = {0};
  if (elf_find_section(elf, name, &section))
    section_contents(elf, &section, arena, &contents);
  return contents;
}
