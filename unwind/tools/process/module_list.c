#include "unwind/tools/process/module_list.h"

#include <link.h>

#include "unwind/core/base/text.h"
#include "unwind/tools/process/module_headers.h"
#include "unwind/tools/process/module_object.h"
#include "unwind/tools/process/process_memory.h"

enum { MAX_NAMESPACES = 256, MAX_MAPPINGS_BEFORE_CODE = 8 };

struct module_search {
  uncoil_process *process;
  struct module_map *map;
  bool is_out_of_memory;
};

/* What is known of a module before its headers are. */
struct clue {
  const char *name;
  uint64_t inside;       /* An address in one of its mappings. */
  uint64_t likely_start; /* For when no mapping helps. */
  uint64_t dynamic;      /* Where its dynamic section must be, or 0. */
  int namespace;
  bool is_program, is_vdso;
};

static bool fits_clue(const struct module_map *map, const struct module_entry *module,
                      const struct clue *clue) {
  const uint64_t bias = module->shown.load_bias;
  Elf64_Phdr dynamic;
  if (clue->is_program)
    return module->headers.header.e_entry + bias == map->entry;
  return clue->dynamic == 0 || (elf_find_segment(&module->headers, PT_DYNAMIC, &dynamic) &&
                                dynamic.p_vaddr + bias == clue->dynamic);
}

static bool read_module(struct module_search *search, const struct clue *clue, uint64_t start,
                        struct module_entry *module) {
  *module = (struct module_entry){.shown.path = clue->name,
                                  .mapping = ranges_find(&search->map->mappings, start),
                                  .namespace = clue->namespace,
                                  .is_program = clue->is_program,
                                  .is_vdso = clue->is_vdso};
  if (module->mapping != NULL) {
    const struct mapping *mapping = module->mapping->item;
    module->shown.path = mapping->path;
    module->shown.is_deleted = mapping->is_deleted;
  }
  return module_read_headers(search->process, search->map, start, module) &&
         fits_clue(search->map, module, clue);
}

static struct module_entry *keep_module(struct module_search *search,
                                        const struct module_entry *module) {
  struct module_map *map = search->map;
  struct module_entry *kept = arena_allocate(&map->arena, 1, sizeof *kept);
  if (kept == NULL ||
      !ranges_add(&map->modules, &map->arena, module->shown.start, module->shown.end, kept)) {
    search->is_out_of_memory = true;
    return NULL;
  }
  *kept = *module;
  kept->load_order = map->modules.count - 1;
  return kept;
}

static bool is_listed(const struct module_map *map, uint64_t address) {
  for (size_t i = 0; i < map->modules.count; i++)
    if (address >= map->modules.at[i].start && address < map->modules.at[i].end)
      return true;
  return false;
}

/* Several segments of a small file map its first page, so each such mapping is tried in turn. */
static struct module_entry *add_module(struct module_search *search, const struct clue *clue) {
  const struct ranges *mappings = &search->map->mappings;
  const struct range *inside = ranges_find(mappings, clue->inside);
  struct module_entry module;
  for (size_t i = inside == NULL ? 0 : (size_t)(inside - mappings->at) + 1; i-- > 0;) {
    const struct mapping *mapping = mappings->at[i].item;
    if (!text_equal(mapping->path, ((const struct mapping *)inside->item)->path))
      break;
    if (mapping->offset == 0 && read_module(search, clue, mappings->at[i].start, &module))
      return keep_module(search, &module);
  }
  if (read_module(search, clue, clue->likely_start, &module))
    return keep_module(search, &module);
  arena_add_line(&search->map->arena, &search->map->problems,
                 "%s: its ELF headers are not in memory, nor in a file that fits",
                 inside != NULL ? ((const struct mapping *)inside->item)->path : clue->name);
  return NULL;
}

/* Each link must point back to the one before, so a damaged list cannot go round in a circle. */
static bool add_namespace(struct module_search *search, const struct link_map *first,
                          int namespace) {
  struct link_map link;
  for (const struct link_map *at = first, *last = NULL; at != NULL; last = at, at = link.l_next) {
    if (!process_read(search->process, address_of(at), &link, sizeof link) || link.l_prev != last)
      return false;
    const uint64_t dynamic = address_of(link.l_ld);
    if (dynamic == 0 || is_listed(search->map, dynamic))
      continue;
    const char *name = process_read_string(search->process, &search->map->arena,
                                           address_of(link.l_name), PATH_MAX);
    add_module(search, &(struct clue){.name = name != NULL && name[0] != '\0' ? name : "[unnamed]",
                                      .inside = dynamic,
                                      .likely_start = link.l_addr,
                                      .dynamic = dynamic,
                                      .namespace = namespace});
  }
  return true;
}

static bool add_loaded(struct module_search *search, uint64_t address) {
  for (int count = 0; count < MAX_NAMESPACES; count++) {
    struct r_debug debug;
    if (!process_read(search->process, address, &debug, sizeof debug) ||
        !add_namespace(search, debug.r_map, count))
      return false;
    /* From version 2, a pointer to the next of dlmopen's namespaces follows. */
    if (debug.r_version < 2)
      return true;
    if (!process_read(search->process, address + sizeof debug, &address, sizeof address))
      return false;
    if (address == 0)
      return true;
  }
  return false;
}

/* The address of the loader's struct r_debug, or 0. */
static uint64_t find_debug_record(struct module_search *search, struct module_entry *program) {
  Elf64_Phdr segment;
  Elf64_Dyn entry;
  if (elf_find_segment(&program->headers, PT_DYNAMIC, &segment)) {
    const uint64_t entries = segment.p_vaddr + program->shown.load_bias;
    for (uint64_t offset = 0; offset < segment.p_memsz; offset += sizeof entry) {
      if (!process_read(search->process, entries + offset, &entry, sizeof entry) ||
          entry.d_tag == DT_NULL)
        break;
      if (entry.d_tag == DT_DEBUG && entry.d_un.d_ptr != 0)
        return entry.d_un.d_ptr;
    }
  }
  if (search->map->interpreter != 0)
    return 0;
  /* The loader itself was run as the program, or a static program may have called dlopen. */
  const struct object *object = module_object(search->process, search->map, program);
  if (object == NULL)
    return 0;
  const struct elf_symbols tables[] = {elf_dynamic_symbols(&object->elf),
                                       elf_static_symbols(&object->elf)};
  Elf64_Sym symbol;
  uint64_t record;
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    if (elf_find_symbol(&tables[i], "_r_debug", &symbol))
      return symbol.st_value + program->shown.load_bias;
    if (elf_find_symbol(&tables[i], "_dl_debug_addr", &symbol) && /* musl has only a pointer. */
        process_read(search->process, symbol.st_value + program->shown.load_bias, &record,
                     sizeof record))
      return record;
  }
  return 0;
}

/* Whether each segment is where the loader would have put it, which a plain mmap does not do. */
static bool is_mapped_by_segments(const struct module_map *map, const struct module_entry *module) {
  const struct range *range = NULL;
  Elf64_Phdr segment;
  for (size_t i = 0; elf_segment(&module->headers, i, &segment); i++) {
    if (segment.p_type != PT_LOAD || segment.p_filesz == 0)
      continue;
    const uint64_t address = segment.p_vaddr + module->shown.load_bias;
    range = ranges_find(&map->mappings, address);
    const struct mapping *mapping = range != NULL ? range->item : NULL;
    if (mapping == NULL || !text_equal(mapping->path, module->shown.path) ||
        mapping->offset + (address - range->start) != segment.p_offset)
      return false;
  }
  return range != NULL && range != module->mapping;
}

/* Each segment of code in the module's one mapping has a bias of its own. */
static void keep_code_segments(struct module_search *search, struct module_entry module) {
  const uint64_t first = ((const struct mapping *)module.mapping->item)->offset;
  const uint64_t last = first + (module.mapping->end - module.mapping->start);
  const uint64_t file_start = module.mapping->start - first;
  module.is_only_code = true;
  Elf64_Phdr segment;
  for (size_t i = 0; elf_segment(&module.headers, i, &segment); i++) {
    const uint64_t start = segment.p_offset > first ? segment.p_offset : first;
    const uint64_t end =
        segment.p_offset + segment.p_filesz < last ? segment.p_offset + segment.p_filesz : last;
    module.shown.load_bias = file_start + segment.p_offset - segment.p_vaddr;
    module.shown.start = file_start + start;
    module.shown.end = file_start + end;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 && start < end &&
        module.shown.start < module.shown.end)
      keep_module(search, &module);
  }
}

/* The file's first page, if it is mapped just before, has the headers and the build id. */
static void add_mapped_code(struct module_search *search, size_t index) {
  const struct ranges *mappings = &search->map->mappings;
  const struct mapping *code = mappings->at[index].item;
  struct module_entry best = {.shown = {.path = code->path, .is_deleted = code->is_deleted}};
  for (size_t i = index + 1; i-- > 0 && index - i < MAX_MAPPINGS_BEFORE_CODE;) {
    const struct mapping *mapping = mappings->at[i].item;
    if (!text_equal(mapping->path, code->path) || is_listed(search->map, mappings->at[i].start))
      break;
    struct module_entry module;
    if (mapping->offset != 0 ||
        !read_module(search, &(struct clue){.name = code->path}, mappings->at[i].start, &module))
      continue;
    if (is_mapped_by_segments(search->map, &module) &&
        mappings->at[index].start < module.shown.end) {
      keep_module(search, &module);
      return;
    }
    best = module;
  }
  best.mapping = &mappings->at[index];
  if (best.headers.segments.size != 0 ||
      module_read_file_headers(search->process, search->map, &best))
    keep_code_segments(search, best);
}

/* The files that the program has mapped for itself to run; and all the others, if the loader has
   not made its list yet, or a crash or a short core has lost it. */
static void add_mapped(struct module_search *search) {
  const struct ranges *mappings = &search->map->mappings;
  for (size_t i = 0; i < mappings->count; i++)
    if (!((const struct mapping *)mappings->at[i].item)->is_data &&
        !is_listed(search->map, mappings->at[i].start))
      add_mapped_code(search, i);
}

bool map_find_modules(uncoil_process *process, struct module_map *map) {
  struct module_search search = {process, map, false};
  if (map->vdso != 0)
    add_module(&search, &(struct clue){"[vdso]", .likely_start = map->vdso, .is_vdso = true});
  const char *name = process_read_string(process, &map->arena, map->program_name, PATH_MAX);
  struct module_entry *program =
      add_module(&search, &(struct clue){name != NULL && name[0] != '\0' ? name : "[program]",
                                         map->program_headers, page_start(map->program_headers),
                                         .is_program = true});
  const uint64_t record = program != NULL ? find_debug_record(&search, program) : 0;
  if (record != 0 && !add_loaded(&search, record))
    arena_add_line(&map->arena, &map->problems,
                   "the loader's list is unreadable, so modules were taken from the mapped files");
  add_mapped(&search);
  return ranges_sort(&map->modules) && !search.is_out_of_memory;
}
