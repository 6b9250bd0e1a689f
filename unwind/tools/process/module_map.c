#include "unwind/tools/process/module_map.h"

#include <sys/stat.h>

#include "unwind/core/base/text.h"

void map_set_auxiliary(struct module_map *map, struct span vector) {
  Elf64_auxv_t entry;
  for (size_t i = 0; span_item(vector, i, &entry, sizeof entry) && entry.a_type != AT_NULL; i++) {
    if (entry.a_type == AT_PHDR)
      map->program_headers = entry.a_un.a_val;
    else if (entry.a_type == AT_ENTRY)
      map->entry = entry.a_un.a_val;
    else if (entry.a_type == AT_BASE)
      map->interpreter = entry.a_un.a_val;
    else if (entry.a_type == AT_SYSINFO_EHDR)
      map->vdso = entry.a_un.a_val;
    else if (entry.a_type == AT_EXECFN)
      map->program_name = entry.a_un.a_val;
  }
}

/* The kernel adds a suffix to the name of a deleted file, but a file may be so named too. */
static void split_suffix(struct arena *arena, struct mapping *mapping, size_t length) {
  static const char suffix[] = " (deleted)";
  const size_t rest = length - (sizeof suffix - 1);
  struct stat status;
  mapping->is_deleted = length >= sizeof suffix && text_equal(mapping->path + rest, suffix) &&
                        !(mapping->inode != 0 && stat(mapping->path, &status) == 0 &&
                          status.st_ino == mapping->inode);
  if (mapping->is_deleted)
    mapping->path = arena_copy_text(arena, mapping->path, rest);
}

bool map_add_mapping(struct module_map *map, uint64_t start, uint64_t end, struct mapping mapping) {
  mapping.path = arena_format(&map->arena, "%s", mapping.path);
  split_suffix(&map->arena, &mapping, strlen(mapping.path));
  struct mapping *copy = arena_allocate(&map->arena, 1, sizeof *copy);
  if (copy == NULL)
    return false;
  *copy = mapping;
  return ranges_add(&map->mappings, &map->arena, start, end, copy);
}

struct module_entry *map_module_at(const struct module_map *map, uint64_t address) {
  const struct range *range = ranges_find(&map->modules, address);
  return range != NULL ? range->item : NULL;
}
