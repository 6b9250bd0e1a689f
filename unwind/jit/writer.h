/* The growing buffer through which every table is written. Its error sticks, as the reader's does,
   so a writer checks `failed` once, at its end. All zeros is an empty buffer. */
#pragma once

#include "unwind/core/base/compiler.h"

struct heap {
  void *(*take)(size_t size);
  void (*give)(void *block);
};

struct writer {
  uint8_t *data;
  size_t size, capacity;
  const struct heap *heap; /* Null for malloc's. */
  bool is_on_heap;
  bool failed; /* Out of memory. */
};

/* Starts in the caller's storage, and moves to the heap only if it outgrows that. */
static inline struct writer writer_in(void *storage, size_t capacity) {
  return (struct writer){.data = storage, .capacity = capacity};
}

void writer_free(struct writer *bytes);

/* Makes room for `size` more bytes, or fails the buffer. */
bool writer_grow(struct writer *bytes, size_t size);

static inline void put_block(struct writer *bytes, const void *block, size_t size) {
  if (size == 0 || (size > bytes->capacity - bytes->size && !writer_grow(bytes, size)))
    return;
  __builtin_memcpy(bytes->data + bytes->size, block, size);
  bytes->size += size;
}

/* The low `size` bytes of `value`. */
static inline void put_number(struct writer *bytes, uint64_t value, size_t size) {
  put_block(bytes, &value, size);
}

static inline void put_byte(struct writer *bytes, uint64_t value) {
  put_number(bytes, value, 1);
}

/* A failure of `other` carries over. */
void put_bytes(struct writer *bytes, const struct writer *other);

/* With its terminating zero. */
void put_string(struct writer *bytes, const char *text);

void put_uleb128(struct writer *bytes, uint64_t value);
void put_sleb128(struct writer *bytes, int64_t value);

/* Around whatever DWARF precedes with its 32-bit length. */
size_t begin_length(struct writer *bytes);
void end_length(struct writer *bytes, size_t begun);
