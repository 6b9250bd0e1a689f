/* Consecutive FDEs of a program's table that share one entry, whose range spans all their code.
   Registering them stores nothing for each FDE. A lookup reads through them, until lookups have
   cost enough to pay for a sorted copy of their ranges.

   Other code may lie between a run's functions, so having a frame in the range does not prove that
   the table is still there. Readers of a run therefore count themselves, and removal waits for
   them. */
#pragma once

#include "unwind/core/registry/registry.h"

/* Other processes read `bases` and `size`. */
struct fde_run {
  struct table_bases bases;
  uint32_t size; /* Of the records, from the entry's `data`. */
  /* Any reader may raise this for a moment, even in a free run. So nothing ever resets it. */
  _Atomic uint32_t readers;
  uint64_t table; /* Where the table begins. All from there to the end of the run is readable. */
  _Atomic uint64_t bytes_scanned;
  struct sorted_fdes *_Atomic sorted; /* Null until a reader publishes one. */
  bool is_scattered;                  /* A module may lie between its functions. */
  bool ascends;                       /* Its functions are in order of address. */
  bool begins_at_fde;
  void *free_link;
};

/* With the lock held. The caller sets all that is not atomic. Null if out of memory. */
struct fde_run *fde_run_new(void);

/* With the lock held, once no entry with a stamp has the run. */
void fde_run_free(struct fde_run *run);

/* Makes `found`, a run, the FDE in it that overlaps the range. False if there is none, or if the
   entry has changed. */
bool fde_run_narrow(struct found_code *found, uint64_t start, uint64_t end);

/* Makes `code`, a run, one of its FDEs. */
static inline void code_select_fde(struct code *code, uint64_t record, uint64_t start,
                                   uint64_t end) {
  const uint32_t offset = (uint32_t)(record - address_of(code->data));
  *code = (struct code){start,
                        end,
                        pointer_at(record),
                        code->owner,
                        code->readable_before + offset,
                        code->readable_after - offset};
}
