#include "unwind/tools/elf/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "unwind/core/base/system.h"

/* Lets the fuzzers see an overrun from one allocation into the next. */
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

enum { BLOCK_BYTES = 64 * 1024, ALIGNMENT = 16, FIRST_CAPACITY = 16, MAX_LINES_BYTES = 32 * 1024 };

struct arena_block {
  struct arena_block *next;
  size_t size;
};

static bool add_block(struct arena *arena, size_t needed) {
  const size_t size = sizeof(struct arena_block) + (needed > BLOCK_BYTES ? needed : BLOCK_BYTES);
  struct arena_block *block = system_map(size);
  if (block == NULL)
    return false;
  *block = (struct arena_block){arena->blocks, size};
  *arena = (struct arena){block, (uint8_t *)(block + 1), size - sizeof *block};
  if (needed <= BLOCK_BYTES)
    ASAN_POISON_MEMORY_REGION(arena->unused, arena->unused_size);
  return true;
}

void *arena_allocate(struct arena *arena, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
    return NULL;
  const size_t padded = (bytes / ALIGNMENT + 1) * ALIGNMENT;
  if (padded > arena->unused_size && !add_block(arena, padded))
    return NULL;
  void *memory = arena->unused;
  arena->unused += padded;
  arena->unused_size -= padded;
  if (padded <= BLOCK_BYTES)
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
  return memory;
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t size) {
  if (count == 0)
    return arena_allocate(arena, FIRST_CAPACITY, size);
  const bool is_full = count >= FIRST_CAPACITY && (count & (count - 1)) == 0;
  if (!is_full)
    return items;
  void *larger = arena_allocate(arena, 2 * count, size);
  return larger == NULL ? NULL : memcpy(larger, items, count * size);
}

static const char no_memory[] = "(out of memory)";

const char *arena_copy_text(struct arena *arena, const char *text, size_t length) {
  char *copy = arena_allocate(arena, length + 1, 1);
  return copy != NULL ? memcpy(copy, text, length) : no_memory;
}

const char *arena_take_item(struct arena *arena, const char **list, const char *separators) {
  const char *item = *list;
  if (item == NULL)
    return NULL;
  const size_t length = strcspn(item, separators);
  *list = item[length] != '\0' ? item + length + 1 : NULL;
  return arena_copy_text(arena, item, length);
}

static const char *format_in_arena(struct arena *arena, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  char *text = arena_allocate(arena, size, 1);
  if (text != NULL)
    (void)vsnprintf(text, size, format, again);
  va_end(again);
  return text != NULL ? text : no_memory;
}

const char *arena_format(struct arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = format_in_arena(arena, format, arguments);
  va_end(arguments);
  return text;
}

void arena_add_line(struct arena *arena, const char **lines, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *line = format_in_arena(arena, format, arguments);
  va_end(arguments);
  if (*lines != NULL && strlen(*lines) > MAX_LINES_BYTES)
    line = "further problems are left out";
  if (*lines == NULL)
    *lines = line;
  else if (strstr(*lines, line) == NULL)
    *lines = arena_format(arena, "%s\n%s", *lines, line);
}

void arena_release(struct arena *arena) {
  struct arena_block *block = arena->blocks;
  *arena = (struct arena){0};
  while (block != NULL) {
    const struct arena_block header = *block;
    if (header.size == sizeof header + BLOCK_BYTES)
      ASAN_UNPOISON_MEMORY_REGION(block, header.size);
    system_unmap(block, header.size);
    block = header.next;
  }
}
