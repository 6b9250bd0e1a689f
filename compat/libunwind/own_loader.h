/* Code that only the function given to unw_set_iterate_phdr_function knows of. */
#pragma once

#include "compat/libunwind/cursor.h"

static inline bool has_own_loader(void) {
  return LOAD_RELAXED(local_space.own_loader) != NULL;
}

/* The function at `address`, among all the code that the runtime or that loader knows. */
uncoil_status find_any_procedure(uint64_t address, struct procedure *procedure);

/* Steps by a table that the loader has. UNCOIL_NO_TABLE, with nothing changed, if it has none. */
uncoil_status own_loader_step(struct nongnu_cursor *cursor);
