#include "compat/libunwind/nearest_symbol.h"

#include <sys/auxv.h>

#include "compat/libunwind/file_view.h"
#include "unwind/core/base/text.h"

struct section_table {
  struct file_view view;
  const Elf64_Shdr *at;
  uint64_t count, names;
};

static struct section_table sections_of(struct file_view view) {
  const Elf64_Ehdr *elf = view_range(view, 0, sizeof *elf, 1);
  const Elf64_Shdr *first = elf == NULL ? NULL : view_range(view, elf->e_shoff, sizeof *first, 8);
  if (first == NULL || elf->e_shoff == 0)
    return (struct section_table){0};
  /* Numbers too large for the header are kept in the first section. */
  const uint64_t count = elf->e_shnum != 0 ? elf->e_shnum : (uint32_t)first->sh_size;
  return (struct section_table){
      view, first, view_range(view, elf->e_shoff, count * sizeof *first, 8) != NULL ? count : 0,
      elf->e_shstrndx != SHN_XINDEX ? elf->e_shstrndx : first->sh_link};
}

/* Null unless the string ends inside that section. */
static const char *string_in(const struct section_table *table, uint64_t index, uint64_t offset) {
  if (index >= table->count)
    return NULL;
  const uint64_t size = table->at[index].sh_size;
  const char *strings = view_range(table->view, table->at[index].sh_offset, size, 1);
  for (uint64_t end = offset; strings != NULL && end < size; end++)
    if (strings[end] == '\0')
      return strings + offset;
  return NULL;
}

/* Adds as much of `text` as fits to a string of `*length`, and says whether that was all. */
static bool append(char *string, size_t capacity, size_t *length, const char *text) {
  if (capacity == 0)
    return false;
  for (; *text != '\0' && *length < capacity - 1; text++)
    string[(*length)++] = *text;
  string[*length] = '\0';
  return *text == '\0';
}

/* Of several names for one address, the first is kept. */
static void search(const struct section_table *table, uint64_t bias, uint64_t address,
                   struct nearest_symbol *nearest) {
  for (uint64_t index = 0; index < table->count; index++) {
    const Elf64_Shdr *section = &table->at[index];
    const Elf64_Sym *symbols = view_range(table->view, section->sh_offset, section->sh_size, 8);
    if ((section->sh_type != SHT_SYMTAB && section->sh_type != SHT_DYNSYM) || symbols == NULL)
      continue;
    const char *best = NULL;
    for (const Elf64_Sym *at = symbols; at < symbols + section->sh_size / sizeof *at; at++) {
      const uint64_t start = at->st_value + (at->st_shndx == SHN_ABS ? 0 : bias);
      if (start <= nearest->address || start > address || at->st_shndx == SHN_UNDEF ||
          ELF64_ST_TYPE(at->st_info) != STT_FUNC)
        continue;
      const char *name = string_in(table, section->sh_link, at->st_name);
      if (name != NULL) {
        best = name;
        nearest->address = start;
      }
    }
    if (best != NULL)
      nearest->is_cut_short = !append(nearest->name, nearest->capacity, &(size_t){0}, best);
  }
}

static const char *debug_link_of(const struct section_table *table) {
  for (uint64_t index = 0; index < table->count; index++) {
    const char *name = string_in(table, table->names, table->at[index].sh_name);
    const char *rest = name == NULL ? NULL : text_after(name, ".gnu_debuglink");
    if (rest != NULL && *rest == '\0')
      return string_in(table, index, 0);
  }
  return NULL;
}

#define DEBUG_ROOT "/usr/lib/debug"

/* Tries GDB's three places. `rooted` is DEBUG_ROOT and then the file's path, and is spoilt. */
static struct file_view open_debug_file(const struct loaded_file *file, char *rooted,
                                        const char *link) {
  char *path = rooted + sizeof DEBUG_ROOT - 1;
  size_t directory = 0;
  for (size_t i = 0; path[i] != '\0'; i++)
    directory = path[i] == '/' ? i + 1 : directory;
  const struct {
    const char *start, *subdirectory;
  } places[] = {{path, ""}, {path, ".debug/"}, {rooted, ""}};
  for (size_t i = 0; i < COUNT_OF(places); i++) {
    size_t length = directory;
    if (!append(path, VIEW_PATH_BYTES, &length, places[i].subdirectory) ||
        !append(path, VIEW_PATH_BYTES, &length, link))
      continue;
    const struct file_view view = view_open(places[i].start);
    /* A link may have the stripped file's own name. */
    const struct section_table table = sections_of(view);
    if (view_has_notes_of(view, file) && debug_link_of(&table) == NULL)
      return view;
    view_close(view);
  }
  return (struct file_view){0};
}

/* The vDSO has no file, but all of its image is in memory. Empty for any other module. */
static struct file_view view_of_vdso(const struct loaded_file *file) {
  const Elf64_Ehdr *elf = pointer_at(page_start(address_of(file->headers)));
  /* The test of the name keeps getauxval from failing, which would set errno. */
  if (text_after(file->path, "linux-vdso.") == NULL ||
      address_of(elf) != getauxval(AT_SYSINFO_EHDR))
    return (struct file_view){0};
  return (struct file_view){(const uint8_t *)elf, elf->e_shoff + elf->e_shnum * sizeof(Elf64_Shdr)};
}

bool find_nearest_symbol(const struct loaded_file *file, uint64_t address,
                         struct nearest_symbol *symbol) {
  struct section_table table = sections_of(view_of_vdso(file));
  if (table.count != 0) {
    search(&table, file->bias, address, symbol);
    return symbol->address != 0;
  }
  char rooted[sizeof DEBUG_ROOT - 1 + VIEW_PATH_BYTES] = DEBUG_ROOT;
  const struct file_view view = view_of_loaded(file, address, rooted + sizeof DEBUG_ROOT - 1);
  table = sections_of(view);
  const char *link = debug_link_of(&table);
  if (link != NULL) {
    const struct file_view debug = open_debug_file(file, rooted, link);
    const struct section_table debug_table = sections_of(debug);
    search(&debug_table, file->bias, address, symbol);
    view_close(debug);
  }
  search(&table, file->bias, address, symbol);
  view_close(view);
  return symbol->address != 0;
}
