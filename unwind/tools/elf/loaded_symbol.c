#include "unwind/tools/elf/loaded_symbol.h"

#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "unwind/tools/elf/debug_file.h"
#include "unwind/tools/elf/elf_dynamic.h"
#include "unwind/tools/elf/keep_errno.h"
#include "unwind/tools/elf/proc_files.h"

/* The notes hold the build id. */
static bool is_loaded_as(const struct elf *elf, const struct module *module) {
  const struct span headers = {(const uint8_t *)module->headers,
                               module->header_count * sizeof *module->headers};
  if (!span_equal(elf->segments, headers))
    return false;
  Elf64_Phdr segment;
  for (size_t i = 0; elf_segment(elf, i, &segment); i++) {
    if (segment.p_type != PT_NOTE)
      continue;
    const struct span notes = span_part(elf_bytes_at(elf, segment.p_vaddr), 0, segment.p_filesz);
    if (!span_equal(notes, (struct span){pointer_at(module->bias + segment.p_vaddr), notes.size}))
      return false;
  }
  return true;
}

static bool map_if_loaded(const char *path, const struct module *module, struct elf *elf) {
  struct span file;
  if (span_map_file(path, &file) == NULL && elf_parse(file, elf) == NULL &&
      is_loaded_as(elf, module))
    return true;
  span_unmap_file(&file);
  return false;
}

static const char *mapped_path(uint64_t address, struct arena *arena) {
  struct maps_line line;
  for (struct span maps = proc_read(arena, "/proc/self", "maps");
       proc_take_maps_line(&maps, &line);)
    if (address >= line.start && address < line.end)
      return line.path;
  return "";
}

/* Returns the file's path, or null. The loader's may be relative to a directory that the program
   has left, and a program's file may be deleted. */
static const char *map_module(const struct module *module, uint64_t address, struct arena *arena,
                              struct elf *elf) {
  static const char program[] = "/proc/self/exe";
  if (module->path[0] != '\0' && map_if_loaded(module->path, module, elf))
    return module->path;
  char *own_path = arena_allocate(arena, PATH_MAX, 1);
  if (own_path != NULL && readlink(program, own_path, PATH_MAX - 1) > 0 &&
      map_if_loaded(program, module, elf))
    return own_path;
  const char *path = mapped_path(address, arena);
  return map_if_loaded(path, module, elf) ? path : NULL;
}

/* It has no file, but all of its image is in memory, and ends with the section headers. */
static bool read_vdso(const struct module *module, struct elf *elf) {
  const Elf64_Ehdr *header = pointer_at(getauxval(AT_SYSINFO_EHDR));
  return header != NULL && address_of(module->headers) == address_of(header) + header->e_phoff &&
         elf_parse((struct span){(const uint8_t *)header,
                                 header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)},
                   elf) == NULL;
}

struct best_symbol {
  const char *name;
  uint64_t start, end;
};

static void search_table(struct elf_symbols table, uint64_t bias, uint64_t address,
                         struct best_symbol *best) {
  Elf64_Sym symbol;
  const char *name;
  for (size_t i = 0; span_item(table.entries, i, &symbol, sizeof symbol); i++) {
    const uint64_t start = symbol.st_value + (symbol.st_shndx == SHN_ABS ? 0 : bias);
    if (address - start < symbol.st_size && start > best->start && symbol.st_shndx != SHN_UNDEF &&
        ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && elf_symbol(&table, i, &symbol, &name) &&
        name[0] != '\0')
      *best = (struct best_symbol){name, start, start + symbol.st_size};
  }
}

bool loaded_symbol_find(const struct module *module, uint64_t address, char *name, size_t capacity,
                        struct loaded_symbol *found) {
  KEEP_ERRNO;
  struct arena arena = {0};
  struct elf elf;
  struct best_symbol best = {0};
  const bool is_vdso = read_vdso(module, &elf);
  const char *path = is_vdso ? NULL : map_module(module, address, &arena, &elf);
  if (is_vdso || path != NULL) {
    struct debug_file debug =
        debug_file_find(&elf, path, &(struct search_paths){0}, &arena, &(const char *){NULL});
    search_table(elf_static_symbols(&debug.elf), module->bias + debug.shift, address, &best);
    if (best.name == NULL) {
      search_table(elf_dynamic_symbols(&elf), module->bias, address, &best);
      search_table(elf_static_symbols(&elf), module->bias, address, &best);
    }
    if (best.name != NULL)
      *found = (struct loaded_symbol){
          best.start, best.end, (size_t)snprintf(name, capacity, "%s", best.name) >= capacity};
    span_unmap_file(&debug.mapping);
  }
  if (path != NULL)
    span_unmap_file(&elf.file);
  arena_release(&arena);
  return best.name != NULL;
}

size_t loaded_module_path(const struct module *module, uint64_t address, char *path,
                          size_t capacity) {
  KEEP_ERRNO;
  struct arena arena = {0};
  const char *mapped = mapped_path(address, &arena);
  const size_t length =
      (size_t)snprintf(path, capacity, "%s", mapped[0] == '/' ? mapped : module->path);
  arena_release(&arena);
  return length;
}
