#include "unwind/core/dwarf/search.h"

enum { USUAL_TABLE_ENCODING = DW_EH_PE_datarel | DW_EH_PE_sdata4 };

static NOINLINE bool read_any_header(const struct dwarf_section *section, uint64_t address,
                                     uint64_t *eh_frame, struct fde_table *table) {
  struct dwarf_section header = *section;
  header.data_base = address;
  struct reader reader = reader_at(&header, section_at(&header, address));
  const uint8_t version = read_byte(&reader);
  const uint8_t pointer_encoding = read_byte(&reader);
  const uint8_t count_encoding = read_byte(&reader);
  *table = (struct fde_table){.base = address, .bias = header.bias, .encoding = read_byte(&reader)};
  *eh_frame = read_encoded_pointer(&reader, pointer_encoding, &header, 0);

  const size_t value_size = encoded_size(table->encoding);
  if (count_encoding != DW_EH_PE_omit && value_size != 0 && table->encoding < DW_EH_PE_funcrel) {
    table->count = read_encoded_number(&reader, count_encoding);
    if (table->count > reader_left(&reader) / (2 * value_size))
      return false;
    table->pairs = table->count == 0 ? NULL : reader.at;
  }
  return !reader.failed && version == 1;
}

bool dwarf_read_header(const struct dwarf_section *section, uint64_t address, uint64_t *eh_frame,
                       struct fde_table *table) {
  /* What every linker writes: the version and three encodings, then .eh_frame and the count. */
  const uint32_t usual = 1 | (DW_EH_PE_pcrel | DW_EH_PE_sdata4) << 8 | DW_EH_PE_udata4 << 16 |
                         USUAL_TABLE_ENCODING << 24;
  struct reader reader = reader_at(section, section_at(section, address));
  const uint64_t encodings = read_unsigned(&reader, 4);
  const uint64_t distance = read_signed(&reader, 4);
  const uint64_t count = read_unsigned(&reader, 4);
  if (encodings != usual || distance == 0 || count - 1 >= reader_left(&reader) / (2 * 4))
    return read_any_header(section, address, eh_frame, table);
  *eh_frame = address + 4 + distance;
  *table = (struct fde_table){reader.at, count, address, section->bias, USUAL_TABLE_ENCODING};
  return true;
}

static NOINLINE uint64_t unusual_table_value(const struct fde_table *table, uint64_t index) {
  const size_t size = encoded_size(table->encoding);
  const struct dwarf_section bases = {.bias = table->bias, .data_base = table->base};
  struct reader reader = {table->pairs + index * size, table->pairs + (index + 1) * size, false};
  return read_encoded_address(&reader, table->encoding, &bases, 0);
}

/* Even indexes are starts, and odd ones FDEs. */
ALWAYS_INLINE uint64_t table_value(const struct fde_table *table, bool is_usual, uint64_t index) {
  if (!is_usual)
    return unusual_table_value(table, index);
  int32_t offset;
  __builtin_memcpy(&offset, table->pairs + index * sizeof offset, sizeof offset);
  return table->base + (uint64_t)(int64_t)offset;
}

/* Whether a pair's function starts at or before `address`. */
ALWAYS_INLINE bool starts_by(const struct fde_table *table, bool is_usual, uint64_t pair,
                             uint64_t address) {
  /* Less the base on both sides, which then leaves the loop. */
  return is_usual ? (int64_t)(table_value(table, true, 2 * pair) - table->base) <=
                        (int64_t)(address - table->base)
                  : table_value(table, false, 2 * pair) <= address;
}

/* By quarters: in a large table each probe misses the CPU's cache, and three can miss at once. No
   branch depends on the address, since none could be predicted. */
ALWAYS_INLINE uint64_t last_pair_at_or_before(const struct fde_table *table, bool is_usual,
                                              uint64_t address) {
  uint64_t first = 0;
  uint64_t left = table->count;
  for (uint64_t quarter; (quarter = left / 4) != 0; left -= 3 * quarter) {
    const uint64_t base = first;
#pragma GCC unroll 3
    for (uint64_t i = 1; i <= 3; i++) {
      uint64_t probe = base + i * quarter;
      const bool passes = starts_by(table, is_usual, probe, address);
      __asm__("" : "+r"(probe));
      first = passes ? probe : first;
    }
  }
  uint64_t last = first;
  while (--left != 0)
    last += starts_by(table, is_usual, first + left, address);
  return last;
}

uncoil_status dwarf_search_table(const struct fde_table *table, const struct dwarf_section *frames,
                                 uint64_t address, struct fde *fde) {
  const bool is_usual = LIKELY(table->encoding == USUAL_TABLE_ENCODING);
  if (table->count == 0 || address < table_value(table, is_usual, 0))
    return UNCOIL_NO_TABLE;
  uint64_t last = is_usual ? last_pair_at_or_before(table, true, address)
                           : last_pair_at_or_before(table, false, address);
  if (frames != &fde->section)
    fde->section = *frames;
  /* Empty FDEs may sort after the real one that covers their address. */
  do {
    const uint8_t *record = section_at(frames, table_value(table, is_usual, 2 * last + 1));
    __builtin_prefetch(
        pointer_at(address_of(record) + CACHE_LINE_BYTES)); /* Its end, or the next. */
    if (dwarf_parse_fde_in_place(record, fde) != UNCOIL_OK)
      return UNCOIL_BAD_TABLE;
    if (fde_covers(fde, address))
      return UNCOIL_OK;
  } while (fde_is_empty(fde) && last-- > 0);
  return UNCOIL_NO_TABLE;
}

uncoil_status dwarf_next_fde(const struct dwarf_section *frames, const uint8_t **at,
                             struct fde *fde) {
  for (;;) {
    struct record record;
    const enum record_kind kind = dwarf_read_record(frames, *at, &record);
    if (kind == RECORD_TERMINATOR)
      return UNCOIL_NO_TABLE;
    if (kind == RECORD_MALFORMED ||
        (kind == RECORD_FDE && dwarf_parse_fde(frames, *at, fde) != UNCOIL_OK))
      return UNCOIL_BAD_TABLE;
    *at = record.body.end;
    if (kind == RECORD_FDE && !fde_is_empty(fde))
      return UNCOIL_OK;
  }
}

uncoil_status dwarf_search_records(const struct dwarf_section *frames, const uint8_t *first,
                                   uint64_t address, struct fde *fde) {
  uncoil_status status;
  do
    status = dwarf_next_fde(frames, &first, fde);
  while (status == UNCOIL_OK && !fde_covers(fde, address));
  return status;
}

uncoil_status dwarf_count_fdes(const struct dwarf_section *frames, const uint8_t *first,
                               size_t *count) {
  struct fde fde;
  uncoil_status status;
  for (*count = 0; (status = dwarf_next_fde(frames, &first, &fde)) == UNCOIL_OK;)
    ++*count;
  return status == UNCOIL_NO_TABLE ? UNCOIL_OK : status;
}

struct fde_table dwarf_build_table(const struct dwarf_section *frames, const uint8_t *first,
                                   struct fde_pair *pairs, size_t count) {
  struct fde fde;
  size_t filled = 0;
  while (filled < count && dwarf_next_fde(frames, &first, &fde) == UNCOIL_OK)
    pairs[filled++] = (struct fde_pair){fde.start, section_address(frames, fde.record)};
  sort_by_address(pairs, filled, sizeof *pairs, pairs + count);
  return (struct fde_table){
      .pairs = (const uint8_t *)pairs, .count = filled, .encoding = DW_EH_PE_udata8};
}
