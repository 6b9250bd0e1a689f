#include "unwind/core/modules/module_tables.h"

#include <stdatomic.h>

#include "unwind/core/base/system.h"
#include "unwind/core/modules/headerless.h"

/* A table that we build for a program that has none, as libgcc does. It is in one mapping, and never changes. */
struct built_table {
  uint64_t first_record;
  struct fde_table table;
  struct fde_pair pairs[];
};

/* Null until it is built. Of two threads that race, one unmaps its own. */
static const struct built_table *_Atomic program_table;

static const struct built_table *build_program_table(const struct dwarf_section *frames,
                                                     uint64_t first_record) {
  const uint8_t *first = section_at(frames, first_record);
  size_t count;
  if (dwarf_count_fdes(frames, first, &count) != UNCOIL_OK)
    return NULL;
  const size_t size = sizeof(struct built_table) + count * sizeof(struct fde_pair);
  struct built_table *built = system_map(size);
  if (built == NULL)
    return NULL;
  built->first_record = first_record;
  built->table = dwarf_build_table(frames, first, built->pairs, count);
  const struct built_table *earlier = NULL;
  if (atomic_compare_exchange_strong(&program_table, &earlier, built))
    return built;
  system_unmap(built, size);
  return earlier;
}

/* `first_record` is 0 if there is no header to give it. */
static NOINLINE uncoil_status search_without_table(const struct module *module,
                                                   uint64_t first_record, uint64_t address,
                                                   struct fde *fde) {
  const bool is_program = module_is_permanent(module) && module->path[0] == '\0';
  const struct built_table *built = is_program ? atomic_load(&program_table) : NULL;
  if (built != NULL)
    first_record = built->first_record;
  else if (first_record == 0 && is_program)
    first_record = headerless_find_frames(module);
  if (first_record == 0)
    return UNCOIL_NO_TABLE;
  const struct dwarf_section frames = module_bytes(module, first_record);
  if (frames.begin == NULL)
    return UNCOIL_BAD_TABLE;
  if (built == NULL && is_program)
    built = build_program_table(&frames, first_record);
  return built != NULL
             ? dwarf_search_table(&built->table, &frames, address, fde)
             : dwarf_search_records(&frames, section_at(&frames, first_record), address, fde);
}

uncoil_status module_find_fde(const struct module *module, uint64_t address, struct fde *fde) {
  if (module->frames_header == 0)
    return search_without_table(module, 0, address, fde);
  struct dwarf_section *const frames = &fde->section;
  module_open_bytes(module, module->frames_header, frames);
  uint64_t first_record;
  struct fde_table table;
  if (!dwarf_read_header(frames, module->frames_header, &first_record, &table) || first_record == 0)
    return UNCOIL_BAD_TABLE;
  if (table.pairs == NULL)
    return search_without_table(module, first_record, address, fde);
  if (section_at(frames, first_record) == NULL)
    *frames = module_bytes(module, first_record);
  return dwarf_search_table(&table, frames, address, fde);
}
