/* Code that no module describes, by address: registered tables, built functions and frame providers.
   Readers take no lock, never wait and make no system call. Writers hold the registry's lock, and
   never wait for a reader. */
#pragma once

#include "unwind/core/dwarf/fde.h"
#include "unwind/core/dwarf/frame.h"
#include "unwind/core/modules/module.h"

/* Stands in for tables and guesses throughout its range. Its owner embeds it in a larger record. */
struct frame_provider {
  /* Turns a frame's registers into its caller's; the PC and SP must come back known. Any status but
     UNCOIL_OK ends the walk. Called from signal handlers, and more than once for a frame. */
  uncoil_status (*step)(const struct frame_provider *self, uncoil_registers *registers,
                        const struct memory *memory);
};

enum code_kind {
  CODE_TABLE,    /* From __register_frame: `data` is the FDE, or the first of a group. */
  CODE_BUILT,    /* From the builder: `data` is the FDE. */
  CODE_PROVIDER, /* `data` is a struct frame_provider. */
  CODE_RECORDS,  /* Not code, but the bytes of a table. Only writers look for these. */
};

/* Sets of kinds. */
#define CODE_KIND_BIT(kind) (UINT32_C(1) << (kind))
enum { ALL_CODE = CODE_KIND_BIT(CODE_RECORDS) - 1 };

/* A range ends below this. */
#define CODE_ADDRESS_LIMIT (UINT64_C(1) << 62)

struct table_bases {
  uint64_t text, data;
};

/* What a range of code is. Fixed while it is registered. */
struct code {
  uint64_t start, end;
  const void *data;
  const void *owner; /* The owner's record. For CODE_TABLE, null or a struct fde_group. */
  uint32_t readable_before, readable_after; /* Around `data`: enough for the FDEs and their CIEs. */
};

/* FDEs of one table whose functions ascend and lie close together. They share a range, which makes
   a large table quick to register. A lookup reads these extents and never the table, since a frame
   between two of the functions would not prove that the table is still there. */
enum { MAX_GROUP_FDES = 29 };
struct fde_group {
  struct table_bases bases;
  /* Up to the first with an `end` of 0. If there is none, the range is one FDE's. */
  struct fde_extent {
    uint16_t start, end; /* From the range's start. */
    uint32_t record;     /* From its `data`. */
  } extents[MAX_GROUP_FDES];
};

/* A range's memory is never put to another use, so a stale pointer to one is safe to read. */
struct code_range {
  /* 0 while the range is free. Otherwise a multiple of RANK_UNIT that no range has had before,
     plus the kind. Where ranges overlap, the greatest rank wins: a provider's, or else the newest. */
  _Atomic uint64_t rank;
  struct code code;
  struct code_range *next; /* For the writer that added it. */
};

enum { CODE_KIND_MASK = 3, RANK_UNIT = 256 };

ALWAYS_INLINE enum code_kind code_kind_of(uint64_t rank) {
  return (enum code_kind)(rank & CODE_KIND_MASK);
}

struct found_code {
  const struct code_range *range;
  uint64_t rank;
  uint64_t overlaps; /* The index's, from before the search. */
  struct code code;  /* Of a group, just the one FDE. */
  struct table_bases bases;
};

/* Finds what covers `address`. What `data` and `owner` point to lasts only while the code is
   registered, which a frame in it vouches for. */
bool registry_find(uint64_t address, struct found_code *found);

/* A number below 2^62 for what was found, which changes if other code comes to overlap any. A program
   may rewrite its table at any time, so it includes a hash of the CIE and that much of the FDE. */
uint64_t registry_stamp(const struct found_code *found, uint64_t fde_bytes);

/* Whether the code at a live frame's `address` still has the stamp that it had in `range`. */
bool registry_stamp_holds(uint64_t stamp, const struct code_range *range, uint64_t address);

/* Reads without asking whether it may, as libgcc follows a table's indirect pointers. */
extern HIDDEN const struct memory believed_memory;

/* The bytes around an FDE. */
ALWAYS_INLINE struct dwarf_section code_section(const struct code *code, struct table_bases bases,
                                                const struct memory *memory) {
  const uint8_t *record = code->data;
  return (struct dwarf_section){.begin = record - code->readable_before,
                                .end = record + code->readable_after,
                                .text_base = bases.text,
                                .data_base = bases.data,
                                .memory = memory};
}

/* For a table that nothing bounds, or that may have been rewritten. libgcc believes its lengths too. */
ALWAYS_INLINE struct dwarf_section believed_section(struct table_bases bases) {
  return (struct dwarf_section){.begin = pointer_at(PAGE_BYTES),
                                .end = pointer_at(INT64_MAX),
                                .text_base = bases.text,
                                .data_base = bases.data,
                                .memory = &believed_memory};
}

/* Not for signal handlers. The holder calls neither the loader nor malloc, whose locks a thread that
   waits for this one may hold. The rest of this file needs the lock. */
void registry_lock(void);
void registry_unlock(void);

/* The range of those kinds that overlaps this one and has the greatest rank, or null. */
struct code_range *registry_newest(uint32_t kinds, uint64_t start, uint64_t end);

/* The newest CODE_RECORDS range that holds an address, or null. */
struct code_range *registry_records_at(uint64_t address);

/* Adds a range that is not empty, with a copy of its group. A provider must overlap no other provider.
   Null if out of memory. */
struct code_range *registry_add(enum code_kind kind, const struct code *code);

/* A walk that starts later cannot find the range. */
void registry_remove(struct code_range *range);
