#include "unwind/core/dwarf/search.h"

enum { USUAL_TABLE = DW_EH_PE_datarel | DW_EH_PE_sdata4 };

static NOINLINE bool read_any_header(const struct dwarf_section *section, uint64_t address,
                                     uint64_t *eh_frame, struct fde_table *table) {
  struct dwarf_section header = *section;
  header.data_base = address;
  struct reader reader = reader_at(&header, section_at(&header, address));
  const uint8_t version = read_byte(&reader);
  const uint8_t pointer_encoding = read_byte(&reader);
  const uint8_t count_encoding = read_byte(&reader);
  const uint8_t table_encoding = read_byte(&reader);
  *eh_frame = read_encoded_pointer(&reader, pointer_encoding, &header, 0);
  const bool is_absolute = table_encoding == DW_EH_PE_udata8;
  const bool is_wide = is_absolute || table_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata8);
  *table = (struct fde_table){.base = is_absolute ? 0 : address, .is_wide = is_wide};
  if (count_encoding != DW_EH_PE_omit && (is_wide || table_encoding == USUAL_TABLE)) {
    table->count = read_encoded_number(&reader, count_encoding);
    if (table->count > reader_left(&reader) / (is_wide ? 2 * 8 : 2 * 4))
      return false;
    table->pairs = table->count == 0 ? NULL : reader.at;
  }
  return !reader.failed && version == 1;
}

bool dwarf_read_header(const struct dwarf_section *section, uint64_t address, uint64_t *eh_frame,
                       struct fde_table *table) {
  /* What every linker writes: the version and three encodings, then .eh_frame and the count. */
  const uint32_t usual =
      1 | (DW_EH_PE_pcrel | DW_EH_PE_sdata4) << 8 | DW_EH_PE_udata4 << 16 | USUAL_TABLE << 24;
  struct reader reader = reader_at(section, section_at(section, address));
  const uint64_t encodings = read_unsigned(&reader, 4);
  const uint64_t distance = read_signed(&reader, 4);
  const uint64_t count = read_unsigned(&reader, 4);
  if (encodings != usual || distance == 0 || count - 1 >= reader_left(&reader) / (2 * 4))
    return read_any_header(section, address, eh_frame, table);
  *eh_frame = address + 4 + distance;
  *table = (struct fde_table){reader.at, count, address, false};
  return true;
}

/* A distance from the base. Even indexes are starts, and odd ones FDEs. */
ALWAYS_INLINE uint64_t table_value(const struct fde_table *table, bool is_wide, uint64_t index) {
  const uint64_t pairs = address_of(table->pairs);
  return is_wide ? load_word(pairs + index * sizeof(uint64_t))
                 : load_int32(pairs + index * sizeof(int32_t));
}

/* Whether a pair's function starts at or before `address`. */
ALWAYS_INLINE bool starts_by(const struct fde_table *table, bool is_wide, uint64_t pair,
                             uint64_t address) {
  const uint64_t start = table_value(table, is_wide, 2 * pair);
  return is_wide ? table->base + start <= address
                 : (int64_t)start <= (int64_t)(address - table->base);
}

/* By quarters: in a large table each probe misses the CPU's cache, and three can miss at once. No
   branch depends on the address, since none could be predicted. */
ALWAYS_INLINE uint64_t last_pair_at_or_before(const struct fde_table *table, bool is_wide,
                                              uint64_t address) {
  uint64_t first = 0;
  uint64_t left = table->count;
  for (uint64_t quarter; (quarter = left / 4) != 0; left -= 3 * quarter) {
    const uint64_t base = first;
#pragma GCC unroll 3
    for (uint64_t i = 1; i <= 3; i++) {
      uint64_t probe = base + i * quarter;
      const bool passes = starts_by(table, is_wide, probe, address);
      __asm__("" : "+r"(probe));
      first = passes ? probe : first;
    }
  }
  uint64_t last = first;
  while (--left != 0)
    last += starts_by(table, is_wide, first + left, address);
  return last;
}

uncoil_status dwarf_search_table(const struct fde_table *table, const struct dwarf_section *frames,
                                 uint64_t address, struct fde *fde) {
  const bool is_wide = UNLIKELY(table->is_wide);
  if (table->count == 0 || !starts_by(table, is_wide, 0, address))
    return UNCOIL_NO_TABLE;
  uint64_t last = is_wide ? last_pair_at_or_before(table, true, address)
                          : last_pair_at_or_before(table, false, address);
  if (frames != &fde->section)
    fde->section = *frames;
  /* Empty FDEs may sort after the real one that covers their address. */
  do {
    const uint8_t *record =
        section_at(frames, table->base + table_value(table, is_wide, 2 * last + 1));
    __builtin_prefetch(pointer_at(address_of(record) + CACHE_LINE_BYTES)); /* Its end. */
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
  return (struct fde_table){.pairs = (const uint8_t *)pairs, .count = filled, .is_wide = true};
}
