/* Memory that is released all at once. It comes straight from the kernel, so a crash handler can
   read symbols even when the crash was inside malloc. */
#pragma once

#include "unwind/core/base/compiler.h"

/* Empty when zeroed. It may be stored in memory that it gave out. */
struct arena {
  struct arena_block *blocks;
  uint8_t *unused;
  size_t unused_size;
};

/* A zeroed array, or null. Pages cost nothing until they are touched. */
void *arena_allocate(struct arena *arena, size_t count, size_t size);

/* Makes room for one more item in an array of `count`, which only this function has allocated.
   Returns the array, perhaps moved, or null. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t size);

/* Neither is ever null: without memory, the text says so. */
const char *arena_copy_text(struct arena *arena, const char *text, size_t length);
const char *arena_format(struct arena *arena, const char *format, ...) FORMATS(2);

/* A copy of the next item of `*list`, which moves past it, or null if `*list` is null, as it is
   after the last. Empty items count. */
const char *arena_take_item(struct arena *arena, const char **list, const char *separators);

/* Adds a line to `*lines`, which is null while there are none, unless it is there already.
   After some hundreds of lines, a last one says that there were more. */
void arena_add_line(struct arena *arena, const char **lines, const char *format, ...) FORMATS(3);

void arena_release(struct arena *arena);
