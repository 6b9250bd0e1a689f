#include "unwind/tools/elf/compressed.h"
#include "unwind/tools/elf/object.h"

static void try_mini_debug_info(struct object *object) {
  static const char name[] = ".gnu_debugdata";
  Elf64_Shdr section;
  if (!elf_find_section(&object->elf, name, &section))
    return;
  struct span file;
  struct elf elf;
  const char *error = section_contents(&object->elf, &section, &object->arena, &file);
  if (error == NULL && (error = elf_parse(file, &elf)) == NULL)
    object->debug = (struct debug_file){name, {0}, elf, debug_file_shift(&object->elf, &elf)};
  else
    arena_add_line(&object->arena, &object->problems, "cannot read %s: %s", name, error);
}

const struct elf *object_debug_file(struct object *object) {
  if (!object->has_sought_debug) {
    object->has_sought_debug = true;
    object->debug = debug_file_find(&object->elf, object->path, &object->paths, &object->arena,
                                    &object->problems);
    if (object->debug.path == NULL)
      try_mini_debug_info(object);
  }
  return object->debug.path != NULL ? &object->debug.elf : NULL;
}
