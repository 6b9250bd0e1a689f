#include "unwind/core/modules/module_tables.h"

#include <stdatomic.h>

#include "unwind/core/base/system.h"
#include "unwind/core/modules/headerless.h"
#include "unwind/core/modules/permanent.h"

/* One segment of a permanent module. A thread claims a slot by counting, fills it and then sets
   `size`; nothing changes after that. Two that race keep a copy each, which does no harm. */
static struct kept_tables {
  uint64_t start;
  _Atomic uint64_t size;
  struct module_tables tables;
} kept[64];
static _Atomic uint32_t kept_count;

static void open_frames(struct module_tables *tables) {
  const struct module *module = &tables->module;
  const Elf64_Phdr *header = module_header(module, PT_GNU_EH_FRAME);
  uint64_t frames = 0;
  tables->table.pairs = NULL;
  tables->status = UNCOIL_BAD_TABLE;
  if (header != NULL && header->p_memsz != 0) {
    const uint64_t address = module->bias + header->p_vaddr;
    const struct dwarf_section bytes = module_bytes(module, address);
    if (!dwarf_read_header(&bytes, address, &frames, &tables->table))
      return;
  } else {
    if (tables->is_permanent && module->path[0] == '\0')
      frames = headerless_find_frames(module);
    tables->status = UNCOIL_NO_TABLE;
  }
  tables->frames = module_bytes(module, frames);
  tables->first_record = section_at(&tables->frames, frames);
  if (tables->first_record != NULL)
    tables->status = UNCOIL_OK;
}

/* Without a table, or the memory for one, each search is a scan. */
static void build_missing_table(struct module_tables *tables) {
  size_t count;
  if (tables->status != UNCOIL_OK || tables->table.pairs != NULL ||
      dwarf_count_fdes(&tables->frames, tables->first_record, &count) != UNCOIL_OK)
    return;
  struct fde_pair *pairs = system_map(count * sizeof *pairs);
  if (pairs != NULL)
    tables->table = dwarf_build_table(&tables->frames, tables->first_record, pairs, count);
}

static void keep(struct module_tables *tables, const Elf64_Phdr *segment) {
  if (atomic_load_explicit(&kept_count, memory_order_relaxed) >= COUNT_OF(kept))
    return;
  const uint32_t index = atomic_fetch_add_explicit(&kept_count, 1, memory_order_relaxed);
  if (index >= COUNT_OF(kept))
    return;
  build_missing_table(tables);
  kept[index].tables = *tables;
  kept[index].start = tables->module.bias + segment->p_vaddr;
  atomic_store_explicit(&kept[index].size, segment->p_memsz, memory_order_release);
}

const struct module_tables *tables_open(uint64_t address, struct module_tables *scratch) {
  const uint32_t count = atomic_load_explicit(&kept_count, memory_order_relaxed);
  for (uint32_t i = 0; i < count && i < COUNT_OF(kept); i++) {
    const uint64_t size = atomic_load_explicit(&kept[i].size, memory_order_acquire);
    if (size != 0 && address - kept[i].start < size)
      return &kept[i].tables;
  }
  if (!module_find(address, &scratch->module))
    return NULL;
  scratch->is_permanent = module_is_permanent(&scratch->module);
  open_frames(scratch);
  /* A failure is not kept: start-up code may yet say where the tables are. */
  if (scratch->is_permanent && scratch->status == UNCOIL_OK)
    keep(scratch, module_segment(&scratch->module, address));
  return scratch;
}

uncoil_status tables_search(const struct module_tables *tables, uint64_t address, struct fde *fde) {
  if (tables->status != UNCOIL_OK)
    return tables->status;
  if (tables->table.pairs == NULL)
    return dwarf_search_records(&tables->frames, tables->first_record, address, fde);
  return dwarf_search_table(&tables->table, &tables->frames, address, fde);
}
