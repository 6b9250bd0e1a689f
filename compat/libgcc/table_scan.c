#include "compat/libgcc/table_scan.h"

enum { MAX_RECORD_BYTES = 64 << 20 };

/* A probe costs more than all the rest, so the pages that passed are remembered, by a hash. */
static struct {
  uint64_t removals; /* A page counts only if it was probed since the last. */
  uint64_t latest;
  struct probed_page {
    uint64_t page, removals;
  } pages[1024];
} probed;

void table_scan_forget_pages(void) {
  probed.removals++;
  probed.latest = 0;
}

static NOINLINE bool probe(uint64_t address, uint64_t size) {
  if (address < PAGE_BYTES || address + size < address)
    return false;
  for (uint64_t page = page_start(address); page < address + size; page += PAGE_BYTES) {
    struct probed_page *known = &probed.pages[page / PAGE_BYTES % COUNT_OF(probed.pages)];
    if ((known->page != page || known->removals != probed.removals) &&
        !system_page_is_readable(page))
      return false;
    *known = (struct probed_page){page, probed.removals};
    probed.latest = page;
  }
  return true;
}

bool table_scan_can_read(uint64_t address, uint64_t size) {
  const uint64_t page = probed.latest;
  return LIKELY(page != 0 && ((address ^ page) | ((address + size - 1) ^ page)) < PAGE_BYTES) ||
         probe(address, size);
}

/* The record's size, once all of it is known to be readable; 0 for a terminator. */
ALWAYS_INLINE bool probe_record(uint64_t address, uint64_t *size) {
  if (!table_scan_can_read(address, 4))
    return false;
  const uint32_t short_length = (uint32_t)load_int32(address);
  const bool is_long = short_length == UINT32_MAX;
  if (is_long && !table_scan_can_read(address, 12))
    return false;
  const uint64_t length = is_long ? load_word(address + 4) : short_length;
  *size = length == 0 ? 0 : length + (is_long ? 12 : 4);
  return length == 0 || (length <= MAX_RECORD_BYTES && table_scan_can_read(address, *size));
}

static void remember(uint64_t latest[2], uint64_t cie) {
  if (latest[0] != cie) {
    latest[1] = latest[0];
    latest[0] = cie;
  }
}

static bool is_far(uint8_t encoding) {
  return encoding == DW_EH_PE_absptr || encoding == DW_EH_PE_udata8 || encoding == DW_EH_PE_sdata8;
}

/* For indirect pointers. */
static bool read_probed(void *has_read, uint64_t address, void *out, size_t size) {
  *(bool *)has_read = true;
  return table_scan_can_read(address, size) && believed_memory.read(NULL, address, out, size);
}

/* Prepares table_scan_quickly for what follows an FDE. Lookups follow indirect pointers unchecked, so
   FDEs that may have one are all parsed in full. */
static void learn(struct table_scan *scan, const struct fde *fde, bool is_indirect) {
  const uint64_t low = address_of(fde->section.begin), high = address_of(fde->section.end);
  scan->low = scan->high == 0 || low < scan->low ? low : scan->low;
  scan->high = high > scan->high ? high : scan->high;
  if (is_indirect || (fde->personality != 0 && fde->lsda == 0))
    return;
  const uint8_t encoding = fde->pointer_encoding;
  if (encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
    remember(scan->near_cie, address_of(fde->cie_record));
  else if (is_far(encoding))
    remember(scan->far_cie, address_of(fde->cie_record));
}

static bool parse_fde(const struct table_scan *scan, uint64_t at, uint64_t size, uint64_t cie,
                      const struct memory *memory, struct fde *fde) {
  uint64_t cie_size = 0;
  if (!probe_record(cie, &cie_size))
    return false;
  const struct code code = {.data = pointer_at(at),
                            .readable_before = (uint32_t)(cie < at ? at - cie : 0),
                            .readable_after = (uint32_t)(cie < at ? size : cie + cie_size - at)};
  fde->section = code_section(&code, scan->bases, memory);
  return dwarf_parse_fde_in_place(code.data, fde) == UNCOIL_OK && fde->end < CODE_ADDRESS_LIMIT;
}

struct scanned_record table_scan_parse(struct table_scan *scan, uint64_t at) {
  uint64_t size = 0;
  if (!probe_record(at, &size)) {
    scan->status = UNCOIL_BAD_TABLE;
    return (struct scanned_record){0};
  }
  if (size == 0)
    return (struct scanned_record){0};
  const struct dwarf_section bytes = {.begin = pointer_at(at), .end = pointer_at(at + size)};
  struct record record;
  struct fde fde;
  const enum record_kind kind = dwarf_read_record(&bytes, bytes.begin, &record);
  struct scanned_record scanned = {at, at + size, .is_cie = kind == RECORD_CIE};
  scan->quick_end = page_start(at + size - 1) + PAGE_BYTES;
  if (scanned.is_cie)
    return scanned;
  bool is_indirect = false;
  const struct memory memory = {read_probed, &is_indirect};
  if (kind != RECORD_FDE || !parse_fde(scan, at, size, record.cie, &memory, &fde)) {
    scan->status = UNCOIL_BAD_TABLE;
  } else if (!fde_is_empty(&fde)) {
    learn(scan, &fde, is_indirect);
    scanned.start = fde.start;
    scanned.end = fde.end;
  }
  return scanned;
}

/* Only within the table's first page, which spares all other probes. */
bool table_scan_single(uint64_t table, bool is_terminated, struct code *code) {
  const uint64_t page = page_start(table), end = page + PAGE_BYTES - sizeof(uint32_t);
  if (table + FDE_START_AT > end || !table_scan_can_read(table, FDE_START_AT) ||
      load_int32(table) == 0)
    return false;
  const bool has_cie = load_int32(table + FDE_ID_AT) == 0;
  const uint64_t at = has_cie ? table + FDE_ID_AT + (uint32_t)load_int32(table) : table;
  struct fde fde;
  fde.section = (struct dwarf_section){.begin = pointer_at(page), .end = pointer_at(end)};
  if (dwarf_parse_fde_in_place(section_at(&fde.section, at), &fde) != UNCOIL_OK)
    return false;
  const uint64_t cie = address_of(fde.cie_record), next = address_of(fde.instructions.end);
  *code = (struct code){
      fde.start, fde.end, fde.record, NULL, (uint32_t)(at - cie), (uint32_t)(next - at)};
  return !fde_is_empty(&fde) && fde.end < CODE_ADDRESS_LIMIT && cie < at &&
         (!is_terminated || load_int32(next) == 0);
}
