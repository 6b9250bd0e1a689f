/* Finds the unwinder that each file of a running process is bound to. */
#include <errno.h>
#include <stdlib.h>

#include "unwind/core/base/text.h"
#include "unwind/tools/cli/arrival.h"
#include "unwind/tools/process/module_object.h"

/* The modules in the loader's order, from the program on. */
struct loaded {
  uncoil_process *process;
  struct libraries libraries;
  const struct module_entry *modules[MAX_LIBRARIES];
  size_t start_up_count;
  /* The last result of find_scope: indexes, and the same as a set. */
  size_t scope[MAX_LIBRARIES], scope_count;
  bool is_in_scope[MAX_LIBRARIES];
};

static int compare_load_order(const void *left, const void *right) {
  const struct module_entry *a = *(struct module_entry *const *)left;
  const struct module_entry *b = *(struct module_entry *const *)right;
  return (a->load_order > b->load_order) - (a->load_order < b->load_order);
}

static bool list_modules(struct arena *arena, struct loaded *loaded) {
  struct module_map *map = &loaded->process->map;
  struct module_entry **sorted = arena_allocate(arena, map->modules.count + 1, sizeof(void *));
  if (sorted == NULL)
    return false;
  for (size_t i = 0; i < map->modules.count; i++)
    sorted[i] = map->modules.at[i].item;
  qsort(sorted, map->modules.count, sizeof(void *), compare_load_order);
  for (size_t i = 0; i < map->modules.count && loaded->libraries.count < MAX_LIBRARIES; i++) {
    struct object *object =
        sorted[i]->is_vdso ? NULL : module_object(loaded->process, map, sorted[i]);
    if (sorted[i]->is_program && object == NULL)
      return false;
    /* A loader that was run as a command lists the real program next. */
    if (sorted[i]->is_program && map->interpreter == 0 && linkage_is_library(&object->elf))
      continue;
    loaded->modules[loaded->libraries.count] = sorted[i];
    libraries_add(&loaded->libraries, sorted[i]->shown.path, object);
  }
  return loaded->libraries.count != 0;
}

/* The unwinder that the loader has written into the file's slot for a function, if it has yet.
   A slot that leads to a sanitizer's wrapper, or to a stub, tells nothing. */
static const struct library *bound_in(struct loaded *loaded, size_t index, int64_t table_tag,
                                      int64_t size_tag) {
  const struct elf *elf = &loaded->libraries.at[index].object->elf;
  const struct elf_symbols symbols = elf_dynamic_symbols(elf);
  uint64_t size = 0, target;
  elf_find_dynamic(elf, size_tag, &size);
  const struct span table = span_up_to(elf_dynamic_bytes(elf, table_tag), 0, size);
  Elf64_Rela relocation;
  Elf64_Sym symbol;
  const char *name;
  for (size_t i = 0; span_item(table, i, &relocation, sizeof relocation); i++) {
    if (!elf_symbol(&symbols, ELF64_R_SYM(relocation.r_info), &symbol, &name) ||
        !text_equal(name, "_Unwind_RaiseException") ||
        !process_read(loaded->process,
                      loaded->modules[index]->shown.load_bias + relocation.r_offset, &target,
                      sizeof target))
      continue;
    const struct module_entry *module = map_module_at(&loaded->process->map, target);
    for (size_t j = 0; j < loaded->libraries.count; j++)
      if (loaded->modules[j] == module && loaded->libraries.at[j].offers_unwinder)
        return &loaded->libraries.at[j];
  }
  return NULL;
}

static bool is_called(const struct library *library, const char *name) {
  return (library->soname != NULL && text_equal(library->soname, name)) ||
         text_equal(text_base_name(library->name), text_base_name(name));
}

/* A file and all that it needs, breadth first, which is the order in which they are searched. */
static void find_scope(struct loaded *loaded, size_t root) {
  const struct libraries *libraries = &loaded->libraries;
  memset(loaded->is_in_scope, 0, libraries->count);
  loaded->is_in_scope[root] = true;
  loaded->scope[0] = root;
  loaded->scope_count = 1;
  for (size_t next = 0; next < loaded->scope_count; next++) {
    const struct elf *elf = &libraries->at[loaded->scope[next]].object->elf;
    const char *name;
    for (size_t position = 0; (name = linkage_next_needed(elf, &position)) != NULL;) {
      size_t i = 0;
      while (i < libraries->count &&
             (loaded->modules[i]->namespace != loaded->modules[root]->namespace ||
              !is_called(&libraries->at[i], name)))
        i++;
      if (i < libraries->count && !loaded->is_in_scope[i]) {
        loaded->is_in_scope[i] = true;
        loaded->scope[loaded->scope_count++] = i;
      }
    }
  }
}

/* What a file that has not thrown yet will be bound to: the first unwinder that was loaded at
   start-up, or else the first that came with the dlopen that loaded the file. */
static const struct library *foreseen(struct loaded *loaded, size_t index) {
  const struct library *all = loaded->libraries.at;
  for (size_t i = 0; i < loaded->start_up_count && loaded->modules[index]->namespace == 0; i++)
    if (all[i].offers_unwinder)
      return &all[i];
  size_t root = index < loaded->start_up_count ? index : loaded->start_up_count;
  for (find_scope(loaded, root); !loaded->is_in_scope[index];)
    find_scope(loaded, ++root);
  for (size_t i = 0; i < loaded->scope_count; i++)
    if (all[loaded->scope[i]].offers_unwinder)
      return &all[loaded->scope[i]];
  return NULL;
}

static void find_providers(struct loaded *loaded) {
  /* Preloads lie between the program and what it needs. */
  find_scope(loaded, 0);
  for (size_t i = 0; i < loaded->libraries.count; i++)
    if (loaded->is_in_scope[i])
      loaded->start_up_count = i + 1;
  for (size_t i = 0; i < loaded->libraries.count; i++) {
    struct library *file = &loaded->libraries.at[i];
    if (!linkage_imports(&file->object->elf, "_Unwind_RaiseException", NULL))
      continue;
    file->provider = bound_in(loaded, i, DT_JMPREL, DT_PLTRELSZ);
    if (file->provider == NULL)
      file->provider = bound_in(loaded, i, DT_RELA, DT_RELASZ);
    if (file->provider == NULL)
      file->provider = foreseen(loaded, i);
  }
}

bool arrival_of_process(struct arena *arena, int pid, struct arrival *arrival, const char **program,
                        uncoil_error *error) {
  struct loaded *loaded = arena_allocate(arena, 1, sizeof *loaded);
  if (loaded == NULL)
    return report_error(error, ENOMEM, "out of memory");
  if ((loaded->process = uncoil_process_open(pid, NULL, error)) == NULL)
    return false;
  const bool is_listed = list_modules(arena, loaded);
  if (is_listed) {
    find_providers(loaded);
    *arrival = arrival_of_libraries(arena, &loaded->libraries, false);
    *program = arena_format(arena, "%s", loaded->libraries.at[0].name);
  }
  uncoil_process_close(loaded->process);
  return is_listed || report_error(error, ENOEXEC, "its program cannot be read");
}

const char *why_process_misses_uncoil(struct arena *arena, int pid) {
  struct arrival arrival = {0};
  const char *program;
  if (!arrival_of_process(arena, pid, &arrival, &program, NULL))
    return NULL;
  if (arrival.obstacles != NULL && arrival.notes != NULL)
    return arena_format(arena, "%s\n%s", arrival.obstacles, arrival.notes);
  return arrival.obstacles != NULL ? arrival.obstacles : arrival.notes;
}
