/* Cells of one size, for the registry's writers. A cell's address stays mapped and is never given
   another type, so that readers need not announce themselves; the pages of unused cells go back to
   the kernel and read as zeros. A free cell keeps all but its last word. */
#pragma once

#include "unwind/core/base/compiler.h"

struct pool {
  size_t cell_size;        /* A power of two, from 32 to 64. */
  struct chunk *with_room; /* A list. */
};

/* Null if out of memory. */
void *pool_take(struct pool *pool);
void pool_give(struct pool *pool, void *cell);
