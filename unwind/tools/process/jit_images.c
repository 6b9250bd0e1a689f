#include "unwind/tools/process/jit_images.h"

#include "unwind/tools/elf/placed_image.h"
#include "unwind/tools/process/module_object.h"

enum {
  PROTOCOL_VERSION = 1,
  MAX_IMAGES = 1 << 20,
  MAX_SECTIONS = 1 << 23,
  MAX_IMAGE_BYTES = 1 << 30
};

struct remote_descriptor {
  uint32_t version, action;
  uint64_t subject, first;
};

struct remote_entry {
  uint64_t next, previous, image, image_size;
};

struct jit_image {
  uint64_t address, size;
  bool was_opened;
  struct object *object;
};

/* Reads only the section headers. An image in another format is for a reader that is plugged into
   GDB. False if out of memory, or if the list has had too many sections. */
static bool add_image(uncoil_process *process, const struct remote_entry *entry, size_t *sections) {
  struct module_map *map = &process->map;
  Elf64_Ehdr header;
  if (entry->image_size > MAX_IMAGE_BYTES ||
      !process_read(process, entry->image, &header, sizeof header) ||
      elf_check_header(&header) != NULL || header.e_shoff > entry->image_size ||
      header.e_shnum > (entry->image_size - header.e_shoff) / sizeof(Elf64_Shdr))
    return true;
  struct jit_image *image = arena_allocate(&map->arena, 1, sizeof *image);
  if (image == NULL || (*sections += header.e_shnum) > MAX_SECTIONS)
    return false;
  *image = (struct jit_image){.address = entry->image, .size = entry->image_size};
  Elf64_Shdr section;
  for (uint64_t i = 0, at = entry->image + header.e_shoff;
       i < header.e_shnum && process_read(process, at, &section, sizeof section);
       i++, at += sizeof section)
    if (section_is_placed_code(&section) &&
        !ranges_add(&map->jit_images, &map->arena, section.sh_addr,
                    section.sh_addr + section.sh_size, image))
      return false;
  return true;
}

/* GDB reads no backward link, so a JIT need not keep them. Brent's method finds a circle. */
static void add_list(uncoil_process *process, uint64_t address) {
  struct remote_descriptor descriptor;
  if (!process_read(process, address, &descriptor, sizeof descriptor) ||
      descriptor.version != PROTOCOL_VERSION)
    return;
  struct remote_entry entry = {.next = descriptor.first};
  size_t sections = 0;
  for (uint64_t count = 1, seen = 0; entry.next != 0; count++) {
    const uint64_t at = entry.next;
    if (at == seen || count > MAX_IMAGES || !process_read(process, at, &entry, sizeof entry) ||
        !add_image(process, &entry, &sections)) {
      arena_add_line(&process->map.arena, &process->map.problems,
                     "a JIT's list of code for GDB is damaged, or too long");
      return;
    }
    if ((count & (count - 1)) == 0)
      seen = at;
  }
}

/* 0 if it has none. */
static uint64_t find_descriptor(struct object *object) {
  static const char name[] = "__jit_debug_descriptor";
  const struct elf_symbols exported = elf_dynamic_symbols(&object->elf);
  const struct elf_symbols all = elf_static_symbols(&object->elf);
  Elf64_Sym symbol;
  if (elf_find_symbol(&exported, name, &symbol) || elf_find_symbol(&all, name, &symbol))
    return symbol.st_value;
  /* MiniDebugInfo has no variables, and every module's would be expanded while the process waits. */
  if (all.entries.size != 0 || elf_find_section(&object->elf, ".gnu_debugdata", &(Elf64_Shdr){0}) ||
      object_debug_file(object) == NULL)
    return 0;
  const struct elf_symbols kept = elf_static_symbols(&object->debug.elf);
  return elf_find_symbol(&kept, name, &symbol) ? symbol.st_value + object->debug.shift : 0;
}

/* What is amiss with a module that no frame is in would only mislead, so it stays unreported. */
static void add_module_images(uncoil_process *process, struct module_entry *module) {
  const bool was_opened = module->was_opened;
  struct object *object = module_object(process, &process->map, module);
  const uint64_t descriptor = object != NULL ? find_descriptor(object) : 0;
  if (descriptor != 0)
    add_list(process, descriptor + module->shown.load_bias);
  if (!was_opened) {
    object_close(object);
    module->was_opened = false;
    module->object = NULL;
    module->problems = NULL;
  }
}

static struct object *open_image(uncoil_process *process, const struct jit_image *image) {
  static const struct search_paths nowhere = {.debug_directories = ""};
  uint8_t *copy = arena_allocate(&process->map.arena, image->size, 1);
  const char *error;
  return copy != NULL && process_read(process, image->address, copy, image->size) &&
                 image_place(copy, image->size)
             ? object_from_bytes((struct span){copy, image->size}, &nowhere, &error)
             : NULL;
}

struct object *jit_image_at(uncoil_process *process, uint64_t address) {
  struct module_map *map = &process->map;
  if (!map->has_jit_images) {
    map->has_jit_images = true;
    for (size_t i = 0; i < map->modules.count; i++)
      if (!((const struct module_entry *)map->modules.at[i].item)->is_only_code)
        add_module_images(process, map->modules.at[i].item);
    if (!ranges_sort(&map->jit_images))
      map->jit_images = (struct ranges){0};
  }
  const struct range *range = ranges_find(&map->jit_images, address);
  if (range == NULL)
    return NULL;
  struct jit_image *image = range->item;
  if (!image->was_opened)
    image->object = open_image(process, image);
  image->was_opened = true;
  return image->object;
}

void jit_images_close(struct module_map *map) {
  for (size_t i = 0; i < map->jit_images.count; i++) {
    struct jit_image *image = map->jit_images.at[i].item;
    object_close(image->object);
    image->object = NULL;
  }
}
