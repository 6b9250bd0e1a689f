/* A module's own .eh_frame when no .eh_frame_hdr need say where it is: start files register it, and
   the program's can be searched for, as after `gcc -static`. */
#include "unwind/core/modules/module_tables.h"

enum {
  EDGE_BYTES = 4 << 10, /* Searched in full at each end of a segment. */
  WINDOW_BYTES = 1 << 10,
  TABLE_BYTES_PER_CODE_BYTE = 4, /* Generous: a fifth is usual. */
  MAX_FDE_BYTES = 64 << 10,
  MAX_FAILURES = 64, /* Runs that came to nothing, each of which may have been long. */
};

/* 0, or what start-up code registered. Written once. */
static _Atomic uint64_t startup_table;

/* Where the last table that was no module's lay. If it goes stale, a section is only read in vain. */
static _Atomic uint64_t page_of_no_module;

/* Set once a search of the program's segments has found nothing. */
static _Atomic bool has_no_frames;

/* Whether the records from `first` lead to `record` within a page, as they do to a start file's. */
static bool soon_leads_to(const struct dwarf_section *frames, uint64_t first,
                          const uint8_t *record) {
  const uint8_t *at = section_at(frames, first);
  if (at == NULL || address_of(record) - first > PAGE_BYTES)
    return false;
  for (struct record each; at < record; at = each.body.end) {
    const enum record_kind kind = dwarf_read_record(frames, at, &each);
    if (kind != RECORD_CIE && kind != RECORD_FDE)
      return false;
  }
  return at == record;
}

/* Whether the FDE is in the section that the header describes. Searching the header's table would
   touch a dozen pages of a large one, so that comes last. */
static bool is_in_headers_table(const struct module *module, const struct fde *fde) {
  const uint64_t address = module->frames_header;
  const struct dwarf_section bytes = module_bytes(module, address);
  uint64_t frames;
  struct fde_table table;
  struct fde listed;
  if (!dwarf_read_header(&bytes, address, &frames, &table) || table.pairs == NULL)
    return false;
  return soon_leads_to(&fde->section, frames, fde->record) ||
         (dwarf_search_table(&table, &fde->section, fde->start, &listed) == UNCOIL_OK &&
          listed.record == fde->record);
}

bool headerless_table_is_searched(const void *table, bool may_be_startup) {
  const uint64_t address = address_of(table);
  struct module module;
  if (!may_be_startup && page_start(address) == LOAD_RELAXED(page_of_no_module))
    return false;
  /* Start files give storage. Without it the quick test is enough, which misses a static program. */
  if ((!may_be_startup && module_base_at(address) == 0) || !module_find(address, &module)) {
    STORE_RELAXED(page_of_no_module, page_start(address));
    return false;
  }
  const struct dwarf_section segment = module_bytes(&module, address);
  const uint8_t *at = section_at(&segment, address);
  struct fde first;
  if (at == NULL || dwarf_next_fde(&segment, &at, &first) != UNCOIL_OK ||
      !module_has_code_at(&module, first.start))
    return false;
  if (module.frames_header != 0)
    return is_in_headers_table(&module, &first);
  const bool is_static = module.path[0] == '\0' && module_header(&module, PT_DYNAMIC) == NULL;
  return may_be_startup && is_static &&
         atomic_compare_exchange_strong(&startup_table, &(uint64_t){0}, address);
}

static uint64_t code_bytes_in(const struct module *module) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < module->header_count; i++)
    if (module->headers[i].p_type == PT_LOAD && (module->headers[i].p_flags & PF_X) != 0)
      bytes += module->headers[i].p_memsz;
  return bytes;
}

struct candidate {
  uint64_t first, end; /* The records. */
  uint64_t lowest_cie; /* That their FDEs use. */
  size_t fde_count;
};

/* A run of records counts only if every FDE in it parses and describes the program's own code. */
static struct candidate try_records(const struct module *program, const struct dwarf_section *bytes,
                                    uint64_t first) {
  struct candidate run = {.first = first, .lowest_cie = first};
  const uint8_t *at = pointer_at(first);
  struct fde fde;
  uncoil_status status;
  while ((status = dwarf_next_fde(bytes, &at, &fde)) == UNCOIL_OK &&
         module_has_code_at(program, fde.start)) {
    run.fde_count++;
    if (address_of(fde.cie_record) < run.lowest_cie)
      run.lowest_cie = address_of(fde.cie_record);
  }
  run.end = address_of(at);
  return status == UNCOIL_NO_TABLE ? run : (struct candidate){0};
}

/* After its length, a compiler's CIE has a zero id, version 1 and an augmentation of "z...". */
static bool looks_like_cie(uint64_t at) {
  return load_word(at + 4) << 16 == (uint64_t)('z' << 8 | 1) << 48;
}

/* Whether a compiler's FDE could be at `at`. The test that may touch another page comes last. */
static bool looks_like_fde(const struct module *program, const struct dwarf_section *bytes,
                           uint64_t at) {
  const uint64_t length = (uint32_t)load_word(at), distance = load_word(at) >> 32;
  return length >= 12 && length < MAX_FDE_BYTES && (length | distance) % 4 == 0 && distance >= 16 &&
         distance <= at + 4 - address_of(bytes->begin) &&
         module_has_code_at(program, at + 8 + load_int32(at + 8)) &&
         looks_like_cie(at + 4 - distance);
}

struct frames_search {
  const struct module *program;
  struct dwarf_section bytes;
  struct candidate best;
  uint32_t failures;
};

/* Looks for a longer run than the best, that begins between two addresses. */
static void scan(struct frames_search *search, uint64_t from, uint64_t to) {
  const struct dwarf_section *bytes = &search->bytes;
  struct candidate *best = &search->best;
  from = from > address_of(bytes->begin) ? from : address_of(bytes->begin);
  for (uint64_t at = from + -from % 4; at < to && at + 12 <= address_of(bytes->end); at += 4) {
    if ((!looks_like_cie(at) && !looks_like_fde(search->program, bytes, at)) ||
        (at >= best->first && at < best->end) || search->failures == MAX_FAILURES)
      continue;
    const struct candidate run = try_records(search->program, bytes, at);
    if (run.fde_count > best->fde_count)
      *best = run;
    if (run.fde_count == 0)
      search->failures++;
    else
      at += (run.end - run.first) / 4 * 4;
  }
}

/* Moves the best run's beginning back to that of its section. The CIE that most FDEs share is the
   first record, or follows the few records of _start. */
static void extend_backwards(struct frames_search *search) {
  for (uint64_t tried = 0; search->best.first != tried;) {
    tried = search->best.first;
    const uint64_t cie = search->best.lowest_cie;
    scan(search, cie - PAGE_BYTES, cie + 1);
  }
}

/* Linkers put .eh_frame at one end of a segment, but for sections that are usually smaller, such as
   .gcc_except_table. So a window at each doubling of the distance from an end will fall within it.
   All of those grow with the code, so the search goes no farther in than `depth`, whatever data the
   program holds. */
static void sample_segment(struct frames_search *search, uint64_t depth) {
  const uint64_t begin = address_of(search->bytes.begin), end = address_of(search->bytes.end);
  const uint64_t size = end - begin;
  scan(search, size > EDGE_BYTES ? end - EDGE_BYTES : begin, end);
  scan(search, begin, begin + EDGE_BYTES);
  for (uint64_t distance = 2 * (uint64_t)EDGE_BYTES; distance < size && distance <= depth;
       distance *= 2) {
    scan(search, end - distance, end - distance + WINDOW_BYTES);
    scan(search, begin + distance, begin + distance + WINDOW_BYTES);
  }
}

uint64_t headerless_find_frames(const struct module *program) {
  struct frames_search search = {.program = program};
  const uint64_t registered = atomic_load(&startup_table);
  if (registered != 0) {
    /* The section begins a little earlier, with the records of _start. */
    search.bytes = module_bytes(program, registered);
    scan(&search, registered - PAGE_BYTES, registered + 1);
    return search.best.end > registered ? search.best.first : registered;
  }
  if (LOAD_RELAXED(has_no_frames))
    return 0;
  /* Beside code only if the linker made no other place. */
  for (uint32_t flags = PF_R; flags <= (PF_R | PF_X) && search.bytes.begin == NULL; flags += PF_X) {
    for (size_t i = 0; i < program->header_count; i++) {
      const Elf64_Phdr *header = &program->headers[i];
      if (header->p_type != PT_LOAD || header->p_flags != flags)
        continue;
      const size_t count = search.best.fde_count;
      search.bytes = module_bytes(program, program->bias + header->p_vaddr);
      sample_segment(&search, TABLE_BYTES_PER_CODE_BYTE * code_bytes_in(program));
      if (search.best.fde_count != count)
        extend_backwards(&search);
    }
  }
  STORE_RELAXED(has_no_frames, search.best.first == 0);
  return search.best.first;
}
