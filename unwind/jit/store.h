/* Records in the registry, for built functions and providers. All but the first function need the
   registry's lock. The memory is not malloc's, for three reasons: a record needs no header; it must lie
   near a CIE that it shares; and a reader who races with a removal must not fault. */
#pragma once

#include "unwind/jit/eh_frame_writer.h"
#include "unwind/jit/record.h"

/* Sets the range in `code`, if the registry can hold it. */
static inline bool store_prepare(const void *start, size_t size, struct code *code) {
  *code = (struct code){.start = address_of(start), .end = address_of(start) + size};
  return start != NULL && code->start < code->end && code->end < CODE_ADDRESS_LIMIT;
}

/* Finds `size` bytes that have `cie` at the start of the `code->readable_before` bytes before them,
   and sets `data` and both bounds in `code`. Null if out of memory. */
uint8_t *store_allocate(size_t size, const struct cie_plan *cie, struct code *code);

/* Registers a record that is complete, or frees it and gives UNCOIL_NO_MEMORY. */
uncoil_status store_add(enum code_kind kind, const struct code *code);

/* The range of this kind that starts at `start`, or null. */
struct code_range *store_find(enum code_kind kind, const void *start);

/* Removes a range and frees its record. */
void store_remove(struct code_range *range);

/* For whatever else is allocated under the lock. Blocks are aligned to 8 bytes. */
void *store_take(size_t size);

/* Frees a block or a record. */
void store_give(void *block);

/* Those two, for a writer that grows while the lock is held. */
extern HIDDEN const struct heap store_heap;
