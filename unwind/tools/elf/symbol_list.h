/* Symbols from several tables, as ranges whose items are their names. */
#pragma once

#include "unwind/tools/elf/ranges.h"

struct symbol_name {
  const char *text;
  unsigned binding;
};

/* False if out of memory. */
static inline bool symbol_list_add(struct ranges *symbols, struct arena *arena, uint64_t start,
                                   uint64_t size, struct symbol_name name) {
  struct symbol_name *copy = arena_allocate(arena, 1, sizeof *copy);
  if (copy == NULL)
    return false;
  *copy = name;
  return ranges_add(symbols, arena, start, start + size, copy);
}
