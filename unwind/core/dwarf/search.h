/* From an address to its FDE: by the table in .eh_frame_hdr, by one that we build, or by a scan.
   Each search gives UNCOIL_OK, UNCOIL_NO_TABLE or UNCOIL_BAD_TABLE. */
#pragma once

#include "unwind/core/dwarf/fde.h"
#include "unwind/core/dwarf/sort.h"

/* Pairs of a function's start and its FDE's address, in order of start. */
struct fde_table {
  const uint8_t *pairs; /* Null if there is no table that can be searched. */
  uint64_t count;
  uint64_t base; /* What they are relative to. */
  bool is_wide;  /* They have 64 bits each, and not 32. */
};

/* Reads the .eh_frame_hdr at a target address: where .eh_frame is, and the table if it has one in
   a form that linkers write. */
bool dwarf_read_header(const struct dwarf_section *section, uint64_t address, uint64_t *eh_frame,
                       struct fde_table *table);

uncoil_status dwarf_search_table(const struct fde_table *table, const struct dwarf_section *frames,
                                 uint64_t address, struct fde *fde);

/* Parses the next FDE that is not empty and moves `*at` past it. UNCOIL_NO_TABLE at the end. */
uncoil_status dwarf_next_fde(const struct dwarf_section *frames, const uint8_t **at,
                             struct fde *fde);

/* Tries every FDE from `first` on. */
uncoil_status dwarf_search_records(const struct dwarf_section *frames, const uint8_t *first,
                                   uint64_t address, struct fde *fde);

struct fde_pair {
  uint64_t start, fde;
};

/* Counts the FDEs from `first` to the terminator: UNCOIL_OK, or UNCOIL_BAD_TABLE short of it. */
uncoil_status dwarf_count_fdes(const struct dwarf_section *frames, const uint8_t *first,
                               size_t *count);

/* The room that building a table needs. The table itself takes only its pairs, at the start. */
static inline size_t dwarf_table_bytes(size_t count) {
  return count * sizeof(struct fde_pair) + sort_spare_bytes(count, sizeof(struct fde_pair));
}

/* Builds a table of the first `count` of them in `pairs`, which has dwarf_table_bytes. */
struct fde_table dwarf_build_table(const struct dwarf_section *frames, const uint8_t *first,
                                   struct fde_pair *pairs, size_t count);
