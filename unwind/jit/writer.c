#include "unwind/jit/writer.h"

#include <stdlib.h>
#include <string.h>

/* Lengths in tables have 32 bits. */
enum { MIN_CAPACITY = 64, MAX_SIZE = INT32_MAX };

void writer_free(struct writer *bytes) {
  if (bytes->is_on_heap)
    (bytes->heap != NULL ? bytes->heap->give : free)(bytes->data);
}

bool writer_grow(struct writer *bytes, size_t size) {
  const bool may_grow = !bytes->failed && size <= MAX_SIZE && bytes->size + size <= MAX_SIZE;
  const size_t capacity = 2 * bytes->size + size + MIN_CAPACITY;
  uint8_t *data = may_grow ? (bytes->heap != NULL ? bytes->heap->take : malloc)(capacity) : NULL;
  if (data == NULL) {
    bytes->failed = true;
    return false;
  }
  if (bytes->size != 0)
    memcpy(data, bytes->data, bytes->size);
  writer_free(bytes);
  *bytes = (struct writer){data, bytes->size, capacity, bytes->heap, .is_on_heap = true};
  return true;
}

void put_bytes(struct writer *bytes, const struct writer *other) {
  put_block(bytes, other->data, other->size);
  bytes->failed |= other->failed;
}

void put_string(struct writer *bytes, const char *text) {
  put_block(bytes, text, strlen(text) + 1);
}

void put_uleb128(struct writer *bytes, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    put_byte(bytes, value | 0x80);
  put_byte(bytes, value);
}

void put_sleb128(struct writer *bytes, int64_t value) {
  for (; value < -0x40 || value >= 0x40; value >>= 7)
    put_byte(bytes, (uint64_t)value | 0x80);
  put_byte(bytes, (uint64_t)value & 0x7f);
}

size_t begin_length(struct writer *bytes) {
  put_number(bytes, 0, sizeof(uint32_t));
  return bytes->size;
}

void end_length(struct writer *bytes, size_t begun) {
  const uint32_t length = (uint32_t)(bytes->size - begun);
  if (!bytes->failed)
    memcpy(bytes->data + begun - sizeof length, &length, sizeof length);
}
