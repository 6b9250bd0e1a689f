#include "unwind/tools/elf/debug_file.h"

#include <errno.h>

#include "unwind/core/base/text.h"
#include "unwind/tools/elf/compressed.h"
#include "unwind/tools/elf/error_text.h"
#include "unwind/tools/elf/object.h"

struct debug_search {
  struct object *object;
  struct arena scratch;
  const char *link; /* The name in .gnu_debuglink, or null. */
  uint32_t link_checksum;
  const char *refusals;
};

const char *build_id_text(struct arena *arena, struct span build_id) {
  char *text = arena_allocate(arena, build_id.size + 1, 2);
  if (text == NULL)
    return "";
  for (size_t i = 0; i < build_id.size; i++)
    format_text(text + 2 * i, 3, "%02lx", (uint64_t)build_id.data[i]);
  return text;
}

static uint32_t crc32_of(struct span bytes) {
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
  if (!elf_find_section(&search->object->elf, ".gnu_debuglink", &section))
    return;
  const struct span link = elf_section_bytes(&search->object->elf, &section);
  const char *name = span_string(link, 0);
  if (name != NULL && name[0] != '\0' &&
      span_item(link, strlen(name) / 4 + 1, &search->link_checksum, sizeof(uint32_t)))
    search->link = name;
}

/* Build ids decide where both files have one, since a checksum reads the whole file. */
static const char *mismatch(const struct debug_search *search, const struct elf *candidate) {
  const struct span build_id = elf_build_id(candidate);
  if (search->link == NULL || (build_id.size != 0 && search->object->build_id.size != 0))
    return span_equal(build_id, search->object->build_id) ? NULL : "its build id differs";
  return crc32_of(candidate->file) == search->link_checksum ? NULL : "its checksum differs";
}

static bool try_file(struct debug_search *search, const char *path) {
  struct object *object = search->object;
  struct span file;
  struct elf elf;
  const char *error = span_map_file(path, &file);
  if (error != NULL && (errno == ENOENT || errno == ENOTDIR))
    return false;
  if (error == NULL && (error = elf_parse(file, &elf)) == NULL &&
      (error = mismatch(search, &elf)) == NULL) {
    if (elf.sections.size != 0) {
      object->debug.elf = elf;
      object->debug.mapping = file;
      object->debug.path = arena_format(&object->arena, "%s", path);
      return true;
    }
    error = "it is truncated, or has no sections";
  }
  span_unmap_file(&file);
  /* The same file is often met under the root and again without it. */
  const char *plain = object->paths.root == NULL ? NULL : text_after(path, object->paths.root);
  arena_add_line(&search->scratch, &search->refusals, "ignored the debug file %s: %s",
                 plain != NULL && plain[0] == '/' ? plain : path, error);
  return false;
}

static bool try_path(struct debug_search *search, const char *directory, const char *rest) {
  const char *path = arena_format(&search->scratch, "%s%s", directory, rest);
  const char *root = search->object->paths.root;
  /* A debuglink may have the name of the file that holds it. */
  if (search->object->path != NULL && text_equal(path, search->object->path))
    return false;
  return (root != NULL && path[0] == '/' &&
          try_file(search, arena_format(&search->scratch, "%s%s", root, path))) ||
         try_file(search, path);
}

static bool try_debug_directories(struct debug_search *search, const char *rest) {
  const char *list = search->object->paths.debug_directories;
  if (list == NULL)
    list = "/usr/lib/debug";
  for (const char *directory; (directory = arena_take_item(&search->scratch, &list, ":")) != NULL;)
    if (directory[0] != '\0' && try_path(search, directory, rest))
      return true;
  return false;
}

void check_debug_directories(const struct search_paths *paths, struct arena *arena,
                             const char **problems) {
  const char *list = paths->debug_directories;
  for (const char *directory; (directory = arena_take_item(arena, &list, ":")) != NULL;) {
    const int error = directory[0] != '\0' ? directory_error(directory) : 0;
    if (error != 0 && (paths->root == NULL || directory[0] != '/' ||
                       directory_error(arena_format(arena, "%s%s", paths->root, directory)) != 0))
      arena_add_line(arena, problems, "ignored the debug directory %s: %s", directory,
                     error_text(error));
  }
}

static bool try_build_id(struct debug_search *search) {
  const struct span id = search->object->build_id;
  if (id.size < 2)
    return false;
  const char *rest = build_id_text(&search->scratch, span_up_to(id, 1, NAME_MAX));
  return try_debug_directories(search, arena_format(&search->scratch, "/.build-id/%02lx/%s.debug",
                                                    (uint64_t)id.data[0], rest));
}

static bool try_debuglink(struct debug_search *search) {
  const char *path = search->object->path;
  if (search->link == NULL || path == NULL)
    return false;
  struct arena *scratch = &search->scratch;
  const char *directory = arena_copy_text(scratch, path, (size_t)(text_base_name(path) - path));
  return try_path(search, directory, search->link) ||
         try_path(search, directory, arena_format(scratch, ".debug/%s", search->link)) ||
         (path[0] == '/' &&
          try_debug_directories(search, arena_format(scratch, "%s%s", directory, search->link)));
}

static bool try_mini_debug_info(struct object *object) {
  static const char name[] = ".gnu_debugdata";
  Elf64_Shdr section;
  if (!elf_find_section(&object->elf, name, &section))
    return false;
  struct span file;
  const char *error = section_contents(&object->elf, &section, &object->arena, &file);
  if (error == NULL && (error = elf_parse(file, &object->debug.elf)) == NULL)
    object->debug.path = name;
  else
    arena_add_line(&object->arena, &object->problems, "cannot read %s: %s", name, error);
  return error == NULL;
}

/* Prelinking moves a file after its debug file was split off. */
static uint64_t shift_between(const struct elf *elf, const struct elf *debug) {
  Elf64_Shdr text, debug_text;
  if (elf_find_section(elf, ".text", &text) && elf_find_section(debug, ".text", &debug_text))
    return text.sh_addr - debug_text.sh_addr;
  uint64_t start, debug_start, end;
  return elf_extent(elf, &start, &end) && elf_extent(debug, &debug_start, &end)
             ? start - debug_start
             : 0;
}

const struct elf *object_debug_file(struct object *object) {
  if (!object->debug.was_sought) {
    object->debug.was_sought = true;
    struct debug_search search = {.object = object};
    read_debuglink(&search);
    const bool is_separate = try_build_id(&search) || try_debuglink(&search);
    if (!is_separate && search.refusals != NULL)
      arena_add_line(&object->arena, &object->problems, "%s", search.refusals);
    if (is_separate || try_mini_debug_info(object))
      object->debug.shift = shift_between(&object->elf, &object->debug.elf);
    arena_release(&search.scratch);
  }
  return object->debug.path != NULL ? &object->debug.elf : NULL;
}
