#include "unwind/core/modules/module_tables.h"

/* The table that we build for a program that has none, as libgcc does. It never changes. */
enum { UNBUILT, BUILDING, BUILT };
static struct {
  atomic_int state; /* Whoever makes it BUILDING owns the rest, until it stores another state. */
  uint64_t first_record;
  struct fde_table table;
  struct fde_pair *room;
  size_t room_bytes;
} program;

/* An FDE is at least as long as its length, its CIE's place, its start and its size. */
enum { FEWEST_FDE_BYTES = 16 };

/* A program that never throws touches none of it. */
void module_reserve_table(const void *first_record) {
  struct module module;
  if (!module_of_program(&module) || module.frames_header != 0)
    return;
  const struct dwarf_section frames = module_bytes(&module, address_of(first_record));
  if (frames.begin == NULL ||
      !atomic_compare_exchange_strong(&program.state, &(int){UNBUILT}, BUILDING))
    return;
  const size_t most =
      (address_of(frames.end) - address_of(first_record) + PAGE_BYTES) / FEWEST_FDE_BYTES;
  program.room = system_map(dwarf_table_bytes(most));
  program.room_bytes = program.room != NULL ? dwarf_table_bytes(most) : 0;
  atomic_store(&program.state, UNBUILT);
}

static bool build_program_table(const struct dwarf_section *frames, uint64_t first_record) {
  const uint8_t *first = section_at(frames, first_record);
  size_t count;
  if (dwarf_count_fdes(frames, first, &count) != UNCOIL_OK)
    return false;
  struct fde_pair *room = program.room;
  if (program.room_bytes < dwarf_table_bytes(count) &&
      (room = system_map(dwarf_table_bytes(count))) == NULL)
    return false;
  program.first_record = first_record;
  program.table = dwarf_build_table(frames, first, room, count);
  return true;
}

/* `first_record` is 0 if there is no header to give it. While one thread builds the table, others
   read through the FDEs. */
static NOINLINE uncoil_status search_without_table(struct open_module *open, uint64_t first_record,
                                                   uint64_t address, struct fde *fde) {
  const struct module *module = &open->module;
  const bool is_program = module_is_permanent(module) && module->path[0] == '\0';
  bool is_built = is_program && atomic_load(&program.state) == BUILT;
  if (is_built)
    first_record = program.first_record;
  else if (first_record == 0 && is_program)
    first_record = headerless_find_frames(module);
  if (first_record == 0)
    return UNCOIL_NO_TABLE;
  struct dwarf_section *const frames = &fde->section;
  open->may_change = !module_open_bytes(module, first_record, frames);
  if (frames->begin == NULL)
    return UNCOIL_BAD_TABLE;
  if (is_program && !is_built &&
      atomic_compare_exchange_strong(&program.state, &(int){UNBUILT}, BUILDING)) {
    is_built = build_program_table(frames, first_record);
    atomic_store(&program.state, is_built ? BUILT : UNBUILT);
  }
  return is_built ? dwarf_search_table(&program.table, frames, address, fde)
                  : dwarf_search_records(frames, section_at(frames, first_record), address, fde);
}

uncoil_status module_find_fde(struct open_module *open, uint64_t address, struct fde *fde) {
  struct dwarf_section *const frames = &fde->section;
  if (LIKELY(open->code_size != 0 && address - open->code_start < open->code_size)) {
    open_bytes(open->frames, open->frames_end, frames);
    return dwarf_search_table(&open->table, frames, address, fde);
  }
  struct module *const module = &open->module;
  open->code_size = 0;
  if (!module_find(address, module))
    return UNCOIL_NO_TABLE;
  if (module->frames_header == 0)
    return search_without_table(open, 0, address, fde);
  open->may_change = !module_open_bytes(module, module->frames_header, frames);
  uint64_t first_record;
  if (!dwarf_read_header(frames, module->frames_header, &first_record, &open->table) ||
      first_record == 0)
    return UNCOIL_BAD_TABLE;
  if (open->table.pairs == NULL)
    return search_without_table(open, first_record, address, fde);
  if (open->may_change || section_at(frames, first_record) == NULL)
    open->may_change |= !module_open_bytes(module, first_record, frames);
  const Elf64_Phdr *code = module_segment(module, address);
  if (code != NULL && (~code->p_flags & (PF_R | PF_X)) == 0 && module->load != LOAD_UNKNOWN) {
    open->code_start = module->bias + code->p_vaddr;
    open->code_size = code->p_memsz;
    open->frames = frames->begin;
    open->frames_end = frames->end;
  }
  return dwarf_search_table(&open->table, frames, address, fde);
}
