/* Memory for records, used with the registry's lock held. It is not malloc's, for three reasons:
   a record needs no header; it must lie near a CIE that it shares; and the pages go back to the
   kernel but stay mapped, so that a reader who races with a removal cannot fault. */
#pragma once

#include "unwind/core/registry/registry.h"
#include "unwind/jit/eh_frame_writer.h"

/* Finds `size` bytes that have `cie` at the start of the `code->readable_before` bytes before them,
   and sets `data` and both bounds in `code`. Null if out of memory. */
uint8_t *store_allocate(size_t size, const struct cie_plan *cie, struct code *code);

void store_free(const struct code *code);

/* For whatever else is allocated under the lock, which an allocator's fork handler may be waiting
   for. Blocks are aligned to 8 bytes. */
void *store_take(size_t size);
void store_give(void *block);

/* Those two, for a writer that grows while the registry's lock is held. */
extern HIDDEN const struct heap store_heap;
