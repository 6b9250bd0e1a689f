/* Code that no module describes: JIT functions and frame providers, by address.
   Readers take no lock and never wait. Writers hold the registry's lock. */
#pragma once

#include <stdatomic.h>

#include "unwind/core/base/system.h"
#include "unwind/core/dwarf/fde.h"
#include "unwind/core/dwarf/frame.h"
#include "unwind/core/registry/writer_lock.h"

/* Stands in for tables and guesses throughout its range. Its owner embeds it in a larger record. */
struct frame_provider {
  /* Turns a frame's registers into its caller's; RIP and RSP must come back known. Any status but
     UNCOIL_OK ends the walk. Called from signal handlers, and more than once for a frame. */
  uncoil_status (*step)(const struct frame_provider *self, uncoil_registers *registers,
                        const struct memory *memory);
};

enum code_kind {
  CODE_TABLE,    /* From __register_frame: `data` is the FDE, or the first of a run. */
  CODE_BUILT,    /* From the builder: `data` is the FDE. */
  CODE_PROVIDER, /* `data` is a struct frame_provider. */
};
enum { CODE_KIND_BITS = 2, CODE_KIND_MASK = (1 << CODE_KIND_BITS) - 1 };

struct table_bases {
  uint64_t text, data;
};

/* What a range of code is. Fixed while it is registered. */
struct code {
  uint64_t start, end;
  const void *data;
  /* The owner's record. For CODE_TABLE it is null or a struct fde_run, which begins with its
     struct table_bases. */
  const void *owner;
  uint32_t readable_before, readable_after; /* Around `data`: enough for the FDE and its CIE. */
};

/* An entry's memory is never unmapped nor put to another use, so a stale pointer is safe to read.
   `stamp` is 0 while the entry is free. Otherwise its low two bits are the code_kind, and the rest
   is a number that no entry has had before; it is renewed when newer code overlaps this.

   The stamp is also a sequence lock over the entry and its record, which code_search.h describes. */
struct code_range {
  _Atomic uint64_t stamp;
  struct code code;
  uint64_t age;            /* Its place in the order of registration. */
  struct code_range *next; /* For the writer that added it. */
};

ALWAYS_INLINE enum code_kind code_kind_of(uint64_t stamp) {
  return (enum code_kind)(stamp & CODE_KIND_MASK);
}

struct found_code {
  const struct code_range *range;
  uint64_t stamp;
  struct code code;
};

/* Finds what covers `address`: a provider before a table, and the newest among equals. What `data`
   and `owner` point to lasts only while the code is registered, which a frame in it vouches for. */
bool registry_find(uint64_t address, struct found_code *found);

static inline struct table_bases table_bases_at(const struct table_bases *bases) {
  return bases != NULL ? *bases : (struct table_bases){0, 0};
}

static inline struct table_bases registry_bases(const struct found_code *found) {
  return table_bases_at(code_kind_of(found->stamp) == CODE_TABLE ? found->code.owner : NULL);
}

/* Parses the FDE of code that is not a provider. */
ALWAYS_INLINE uncoil_status code_parse_fde(const struct code *code, struct table_bases bases,
                                           struct fde *fde) {
  const uint8_t *record = code->data;
  fde->section = (struct dwarf_section){.begin = record - code->readable_before,
                                        .end = record + code->readable_after,
                                        .text_base = bases.text,
                                        .data_base = bases.data,
                                        .memory = &probed_memory};
  return dwarf_parse_fde_in_place(record, fde);
}

/* With the lock held: calls `visit` on every entry whose range overlaps this one. */
void registry_visit_overlaps(uint64_t start, uint64_t end,
                             void (*visit)(struct code_range *, void *), void *data);

/* With the lock held: whether any registered code overlaps the range. */
bool registry_overlaps(uint64_t start, uint64_t end);

/* With the lock held: adds a range that is not empty and ends below 2^62. Null if out of memory. */
struct code_range *registry_add(enum code_kind kind, const struct code *code);

/* With the lock held. A walk that starts later cannot find the entry. */
void registry_remove(struct code_range *entry);
