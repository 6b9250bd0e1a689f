#include "unwind/core/modules/headerless.h"

#include <stdatomic.h>

#include "unwind/core/dwarf/search.h"

/* 0, or what start-up code registered. Written once. */
static _Atomic uint64_t startup_table;

/* Whether the header's table leads to this very FDE. */
static bool header_lists(const struct module *program, const Elf64_Phdr *header,
                         const struct fde *fde) {
  const uint64_t address = program->bias + header->p_vaddr;
  const struct dwarf_section bytes = module_bytes(program, address);
  uint64_t frames;
  struct fde_table table;
  struct fde listed;
  return dwarf_read_header(&bytes, address, &frames, &table) && table.pairs != NULL &&
         dwarf_search_table(&table, &fde->section, fde->start, &listed) == UNCOIL_OK &&
         listed.record == fde->record;
}

bool headerless_take_startup_table(const void *table) {
  struct module program;
  if (atomic_load(&startup_table) != 0 || !module_of_program(&program) ||
      module_header(&program, PT_DYNAMIC) != NULL)
    return false;
  const struct dwarf_section bytes = module_bytes(&program, address_of(table));
  const uint8_t *at = section_at(&bytes, address_of(table));
  struct fde first;
  if (at == NULL || dwarf_next_fde(&bytes, &at, &first) != UNCOIL_OK ||
      !module_has_code_at(&program, first.start))
    return false;
  const Elf64_Phdr *header = module_header(&program, PT_GNU_EH_FRAME);
  if (header != NULL && !header_lists(&program, header, &first))
    return false;
  atomic_store(&startup_table, address_of(table));
  return true;
}

struct candidate {
  const uint8_t *first, *end;
  size_t fde_count;
};

/* A run of records counts only if every FDE in it parses and describes the program's own code. */
static struct candidate try_records(const struct module *program, const struct dwarf_section *bytes,
                                    const uint8_t *first) {
  struct candidate run = {first, first, 0};
  struct fde fde;
  uncoil_status status;
  while ((status = dwarf_next_fde(bytes, &run.end, &fde)) == UNCOIL_OK &&
         module_has_code_at(program, fde.start))
    run.fde_count++;
  return status == UNCOIL_NO_TABLE ? run : (struct candidate){first, first, 0};
}

/* Improves on `best` with the longest run that begins between two addresses. */
static void scan(const struct module *program, uint64_t from, uint64_t to, struct candidate *best) {
  /* After its length, a compiler's CIE has a zero id, version 1 and an augmentation of "z...". */
  const uint64_t cie_signature = (uint64_t)('z' << 8 | 1) << 32;
  const uint64_t signature_mask = (UINT64_C(1) << 48) - 1;
  const struct dwarf_section bytes = module_bytes(program, to - 1);
  if (from < address_of(bytes.begin))
    from = address_of(bytes.begin);
  for (uint64_t at = from + -from % 4; at < to && at + 12 <= address_of(bytes.end); at += 4) {
    if ((load_word(at + 4) & signature_mask) != cie_signature)
      continue;
    const struct candidate run = try_records(program, &bytes, pointer_at(at));
    if (run.fde_count > best->fde_count)
      *best = run;
    at += (uint64_t)(run.end - run.first) / 4 * 4;
  }
}

uint64_t headerless_find_frames(const struct module *program) {
  struct candidate best = {0};
  const uint64_t registered = atomic_load(&startup_table);
  if (registered != 0) {
    /* The section begins a little earlier, with the records of _start. */
    scan(program, registered - PAGE_BYTES, registered + 1, &best);
    return address_of(best.end) > registered ? address_of(best.first) : registered;
  }
  for (size_t i = 0; i < program->header_count; i++) {
    const Elf64_Phdr *header = &program->headers[i];
    const uint64_t start = program->bias + header->p_vaddr;
    if (header->p_type == PT_LOAD && (header->p_flags & PF_W) == 0)
      scan(program, start, start + header->p_filesz, &best);
  }
  return address_of(best.first);
}
