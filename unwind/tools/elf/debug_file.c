#include "unwind/tools/elf/debug_file.h"

#include <errno.h>

#include "unwind/core/base/text.h"

struct debug_search {
  const struct elf *elf;
  const char *path, *root;
  struct arena *arena;
  const char *link; /* The name in .gnu_debuglink, or null. */
  uint32_t link_checksum;
  const char *refusals;
  struct debug_file found;
};

static NOINLINE uint32_t crc32_of(struct span bytes) {
  uint32_t table[UINT8_MAX + 1];
  for (uint32_t byte = 0; byte <= UINT8_MAX; byte++) {
    table[byte] = byte;
    for (int bit = 0; bit < CHAR_BIT; bit++)
      table[byte] = table[byte] >> 1 ^ ((table[byte] & 1) != 0 ? 0xedb88320 : 0);
  }
  uint32_t crc = UINT32_MAX;
  for (size_t i = 0; i < bytes.size; i++)
    crc = crc >> CHAR_BIT ^ table[(crc ^ bytes.data[i]) & UINT8_MAX];
  return ~crc;
}

static void read_debuglink(struct debug_search *search) {
  Elf64_Shdr section;
  if (!elf_find_section(search->elf, ".gnu_debuglink", &section))
    return;
  const struct span link = elf_section_bytes(search->elf, &section);
  const char *name = span_string(link, 0);
  if (name != NULL && name[0] != '\0' &&
      span_item(link, strlen(name) / 4 + 1, &search->link_checksum, sizeof(uint32_t)))
    search->link = name;
}

/* Build ids decide where both files have one, since a checksum reads the whole file. */
static const char *mismatch(const struct debug_search *search, const struct elf *candidate) {
  const struct span build_id = elf_build_id(candidate), wanted = elf_build_id(search->elf);
  if (search->link == NULL || (build_id.size != 0 && wanted.size != 0))
    return span_equal(build_id, wanted) ? NULL : "its build id differs";
  return crc32_of(candidate->file) == search->link_checksum ? NULL : "its checksum differs";
}

static bool try_file(void *data, const char *path) {
  struct debug_search *search = data;
  /* The same file is often met under the root and again without it. */
  const char *plain = search->root != NULL ? text_after(path, search->root) : NULL;
  if (plain == NULL || plain[0] != '/')
    plain = path;
  /* A debuglink may have the name of the file that holds it. */
  if (search->path != NULL && (text_equal(plain, search->path) || text_equal(path, search->path)))
    return false;
  struct span file;
  struct elf *elf = &search->found.elf;
  const char *error = span_map_file(path, &file);
  if (error != NULL && (errno == ENOENT || errno == ENOTDIR))
    return false;
  if (error == NULL && (error = elf_parse(file, elf)) == NULL &&
      (error = mismatch(search, elf)) == NULL) {
    if (elf->sections.size != 0) {
      search->found.path = path;
      search->found.mapping = file;
      search->found.shift = debug_file_shift(search->elf, elf);
      return true;
    }
    error = "it is truncated, or has no sections";
  }
  span_unmap_file(&file);
  arena_add_line(search->arena, &search->refusals, "ignored the debug file %s: %s", plain, error);
  return false;
}

static bool search_debuglink(const struct path_search *places, const char *path, const char *link) {
  if (link == NULL || path == NULL)
    return false;
  struct arena *arena = places->scratch;
  const char *directory = arena_copy_text(arena, path, (size_t)(text_base_name(path) - path));
  const char *beside = arena_format(arena, "%s%s", directory, link);
  return search_path(places, beside) ||
         search_path(places, arena_format(arena, "%s.debug/%s", directory, link)) ||
         (path[0] == '/' && search_debug_directories(places, beside));
}

struct debug_file debug_file_find(const struct elf *elf, const char *path,
                                  const struct search_paths *paths, struct arena *arena,
                                  const char **problems) {
  struct debug_search search = {.elf = elf, .path = path, .root = paths->root, .arena = arena};
  const struct path_search places = {paths, arena, try_file, &search};
  read_debuglink(&search);
  if (search_build_id(&places, elf_build_id(elf), ".debug") ||
      search_debuglink(&places, path, search.link))
    return search.found;
  if (search.refusals != NULL)
    arena_add_line(arena, problems, "%s", search.refusals);
  return (struct debug_file){0};
}

uint64_t debug_file_shift(const struct elf *elf, const struct elf *debug) {
  Elf64_Shdr text, debug_text;
  if (elf_find_section(elf, ".text", &text) && elf_find_section(debug, ".text", &debug_text))
    return text.sh_addr - debug_text.sh_addr;
  uint64_t start, debug_start, end;
  return elf_extent(elf, &start, &end) && elf_extent(debug, &debug_start, &end)
             ? start - debug_start
             : 0;
}
