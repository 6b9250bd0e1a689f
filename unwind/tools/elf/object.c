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
  span_unmap_file(&object->debug.elf.file);
  arena_release(&object->arena);
}

void object_load(struct object *object) {
  object_load_frames(object);
  object_load_symbols(object);
}

const char *object_section_name(struct object *object, uint64_t address) {
  const struct elf *elf = &object->elf;
  if (elf->sections.size == 0 && object_debug_file(object) != NULL) {
    elf = &object->debug.elf;
    address -= object->debug.shift;
  }
  Elf64_Shdr section;
  return elf_section_at(elf, address, &section) ? elf_section_name(elf, &section) : NULL;
}

bool object_segment_at(const struct object *object, uint64_t address,
                       struct dwarf_section *segment) {
  Elf64_Phdr header;
  if (!elf_segment_at(&object->elf, address, &header))
    return false;
  const struct span bytes = elf_segment_bytes(&object->elf, &header);
  if (bytes.data == NULL)
    return false;
  *segment = (struct dwarf_section){.begin = bytes.data,
                                    .end = bytes.data + bytes.size,
                                    .bias = header.p_vaddr - address_of(bytes.data),
                                    .load_bias = -object->elf.relocated_by,
                                    .memory = &object->memory};
  return true;
}

const char *build_id_text(struct arena *arena, struct span build_id) {
  char *text = arena_allocate(arena, build_id.size + 1, 2);
  if (text == NULL)
    return "";
  for (size_t i = 0; i < build_id.size; i++)
    format_text(text + 2 * i, 3, "%02lx", (uint64_t)build_id.data[i]);
  return text;
}
