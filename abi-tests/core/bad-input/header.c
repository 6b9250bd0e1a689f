// Every form of .eh_frame_hdr that linkers make, and headers that are malformed.
// RUN: %harness
// RUN: %t %t.so
// RUN: env LD_PRELOAD=%t.so %t %t.so
#include <string.h>

#include "Inputs/specimen_tables.h"

static void use_wide_entries(uint8_t encoding, uint64_t base) {
  const uint64_t pairs[2][2] = {{specimen.start - 1 - base, address_of(&tables->empty_fde) - base},
                                {specimen.start - base, address_of(&tables->fde) - base}};
  memcpy(tables->header.pairs, pairs, sizeof pairs);
  tables->header.table_encoding = encoding;
  tables->header.count = 2;
  tables->empty_fde.length = 1; // A scan would fail here, so the table must have been used.
}

static void omit_table(void) {
  tables->header.count_encoding = tables->header.table_encoding = DW_EH_PE_omit;
}

static void unusual(void) {
  struct test_header *header = &tables->header;
  EXPECT(CAUGHT, use_wide_entries(DW_EH_PE_datarel | DW_EH_PE_sdata8, address_of(header)));
  EXPECT(CAUGHT, use_wide_entries(DW_EH_PE_udata8, 0));
  EXPECT(CAUGHT, omit_table());
  EXPECT(CAUGHT, header->count_encoding = DW_EH_PE_omit);
  EXPECT(CAUGHT, header->count = 0);
  EXPECT(CAUGHT, header->table_encoding = DW_EH_PE_datarel | DW_EH_PE_sleb128,
         header->pairs[0][0] = 0);
  EXPECT(CAUGHT, header->table_encoding = DW_EH_PE_funcrel | DW_EH_PE_sdata4,
         header->pairs[0][0] = 0);
  // A scan ends with the segment, even with no terminator.
  EXPECT(ENDS(NO_TABLE), omit_table(), tables->fde.size = 1, tables->fde.length += 4);
  EXPECT(ENDS(NO_TABLE), entry_point = NULL);
  // Program headers that only the loader can find, as patchelf leaves them.
  EXPECT(CAUGHT, elf_header->e_phoff = unreadable - address_of(elf_header));
}

static void empty_fdes(void) {
  struct test_fde *real = &tables->fde, *empty = &tables->empty_fde;
  EXPECT(CAUGHT, list_fde(0, empty), list_fde(1, real));
  EXPECT(CAUGHT, list_fde(1, empty));
  EXPECT(CAUGHT, empty->start++, list_fde(1, empty), list_fde(2, empty));
  EXPECT(ENDS(NO_TABLE), list_fde(0, empty));
  // One whose code was discarded keeps its size, and has its start zeroed.
  EXPECT(CAUGHT, omit_table(), empty->start = 0, empty->size = INT64_MAX, empty->rules[0] = 0x3f);
}

static void malformed(void) {
  const struct outcome bad = FATAL(BAD_TABLE);
  struct test_header *header = &tables->header;
  EXPECT(bad, header->version = 2);
  EXPECT(bad, header->frames_encoding = 0x0f);
  EXPECT(bad, header->count_encoding = 0x0f);
  EXPECT(bad, header->frames = unreadable);
  EXPECT(bad, omit_table(), header->frames = 0);
  EXPECT(bad, header->count = 1000);
  EXPECT(bad, header->count = UINT32_MAX);
  EXPECT(bad, header->pairs[0][1] = (int32_t)(unreadable - address_of(header)));
  EXPECT(bad, header->pairs[0][1] = offsetof(struct tables, cie));
  EXPECT(bad, entry_point = pointer_at(unreadable));
  EXPECT(bad, tables->terminator = 1, entry_point = pointer_at(unreadable - 4));
  EXPECT(bad, omit_table(), tables->empty_fde.length = 0x10000);
  EXPECT(bad, omit_table(), tables->empty_fde.cie = 1);
  // The FDE has the last word on what it covers.
  EXPECT(ENDS(NO_TABLE), tables->fde.start += 16);
  EXPECT(ENDS(NO_TABLE), tables->fde.size = 1);
  EXPECT(ENDS(NO_TABLE), header->pairs[0][0] += 16);
}

void cases(void) {
  unusual();
  empty_fdes();
  malformed();
}
