#include "unwind/tools/elf/object.h"

static bool read_segments(void *data, uint64_t address, void *out, size_t size) {
  const struct object *object = data;
  return span_read(elf_bytes_at(&object->elf, address), 0, out, size);
}

struct object *object_from_bytes(struct span file, const struct search_paths *paths,
                                 const char **error) {
  struct elf elf;
  if ((*error = elf_parse(file, &elf)) != NULL)
    return NULL;
  struct arena arena = {0};
  struct object *object = arena_allocate(&arena, 1, sizeof *object);
  if (object == NULL) {
    *error = "out of memory";
    return NULL;
  }
  object->arena = arena;
  object->elf = elf;
  object->build_id = elf_build_id(&elf);
  object->memory = (struct memory){read_segments, object};
  object->go = go_table_of(&elf);
  if (paths != NULL)
    object->paths = *paths;
  return object;
}

struct object *object_open(const char *path, const struct search_paths *paths, const char **error) {
  struct span file;
  if ((*error = span_map_file(path, &file)) != NULL)
    return NULL;
  struct object *object = object_from_bytes(file, paths, error);
  if (object == NULL) {
    span_unmap_file(&file);
    return NULL;
  }
  object->mapping = file;
  object->path = arena_format(&object->arena, "%s", path);
  if (object->elf.is_truncated)
    arena_add_line(&object->arena, &object->problems, "the file is truncated");
  return object;
}

void object_close(struct object *object) {
  if (object == NULL)
    return;
  span_unmap_file(&object->mapping);
  span_unmap_file(&object->debug.mapping);
  arena_release(&object->arena);
}

void object_load(struct object *object) {
  object_load_frames(object);
  object_load_symbols(object);
}
