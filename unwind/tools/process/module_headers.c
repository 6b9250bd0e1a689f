#include "unwind/tools/process/module_headers.h"

#include "unwind/tools/process/module_object.h"

enum { MAX_SEGMENTS = 256 };

/* Makes a file of the ELF header and the program headers alone. */
static bool copy_headers(const struct memory *memory, uint64_t address, struct arena *arena,
                         struct elf *headers) {
  Elf64_Ehdr header;
  if (!memory->read(memory->data, address, &header, sizeof header) ||
      elf_check_header(&header) != NULL || header.e_phnum > MAX_SEGMENTS ||
      (header.e_type != ET_EXEC && header.e_type != ET_DYN))
    return false;
  const size_t size = header.e_phnum * sizeof(Elf64_Phdr);
  uint8_t *copy = arena_allocate(arena, sizeof header + size, 1);
  if (copy == NULL ||
      !memory->read(memory->data, address + header.e_phoff, copy + sizeof header, size))
    return false;
  header.e_phoff = sizeof header;
  header.e_shoff = 0;
  memcpy(copy, &header, sizeof header);
  uint64_t start, end;
  return elf_parse((struct span){copy, sizeof header + size}, headers) == NULL &&
         elf_extent(headers, &start, &end);
}

static bool read_file(void *file, uint64_t offset, void *out, size_t size) {
  return span_read(*(const struct span *)file, offset, out, size);
}

/* A core may lack the first page, and patchelf moves the program headers out of it. */
static bool copy_headers_from_file(const uncoil_process *process, struct arena *arena,
                                   struct module_entry *module) {
  const char *paths[MAX_MODULE_PATHS];
  const size_t count = module_paths(process, module, arena, paths);
  bool is_copied = false;
  for (size_t i = 0; i < count && !is_copied; i++) {
    struct span file;
    is_copied = span_map_file(paths[i], &file) == NULL &&
                copy_headers(&(struct memory){read_file, &file}, 0, arena, &module->headers);
    span_unmap_file(&file);
  }
  return is_copied;
}

bool module_find_note(const struct module_entry *module, const struct memory *memory,
                      struct arena *arena, const char *name, uint32_t type, struct elf_note *note) {
  Elf64_Phdr segment;
  for (size_t i = 0; elf_segment(&module->headers, i, &segment); i++) {
    if (segment.p_type != PT_NOTE)
      continue;
    const size_t size = segment.p_filesz < MAX_NOTE_BYTES ? segment.p_filesz : MAX_NOTE_BYTES;
    uint8_t *copy = arena_allocate(arena, size, 1);
    const uint64_t address = segment.p_vaddr + module->shown.load_bias;
    if (copy != NULL && memory->read(memory->data, address, copy, size) &&
        elf_take_note(&(struct span){copy, size}, address, name, type, note))
      return true;
  }
  return false;
}

bool module_read_headers(uncoil_process *process, struct module_map *map, uint64_t address,
                         struct module_entry *module) {
  const struct memory memory = {process->source->read, process};
  if (!copy_headers(&memory, address, &map->arena, &module->headers)) {
    char magic[SELFMAG];
    module->is_unverified = !process_read(process, address, magic, sizeof magic);
    if (module->is_vdso || (!module->is_unverified && memcmp(magic, ELFMAG, sizeof magic) != 0) ||
        !copy_headers_from_file(process, &map->arena, module))
      return false;
  }
  uint64_t start, end;
  elf_extent(&module->headers, &start, &end);
  module->shown.load_bias = address - start;
  module->shown.start = address;
  module->shown.end = end + module->shown.load_bias;

  struct elf_note note;
  if (module_find_note(module, &memory, &map->arena, ELF_NOTE_GNU, NT_GNU_BUILD_ID, &note) &&
      note.content.size != 0) {
    module->build_id = note.content;
    module->shown.build_id = build_id_text(&map->arena, note.content);
  }
  return module->shown.start < module->shown.end;
}

bool module_read_file_headers(uncoil_process *process, struct module_map *map,
                              struct module_entry *module) {
  module->is_unverified = !process_read(process, module->mapping->start, &(uint8_t){0}, 1);
  return copy_headers_from_file(process, &map->arena, module);
}
