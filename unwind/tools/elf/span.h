/* Bounded views of bytes that nobody has checked, and files as such views. */
#pragma once

#include <string.h>

#include "unwind/core/base/compiler.h"

/* `data` is null if there are none to be had. */
struct span {
  const uint8_t *data;
  size_t size;
};

/* Exactly that part, or none. */
static inline struct span span_part(struct span bytes, uint64_t offset, uint64_t size) {
  if (bytes.data == NULL || offset > bytes.size || size > bytes.size - offset)
    return (struct span){0};
  return (struct span){bytes.data + offset, size};
}

/* As much of that part as there is. */
static inline struct span span_up_to(struct span bytes, uint64_t offset, uint64_t size) {
  return span_part(bytes, offset, size < bytes.size - offset ? size : bytes.size - offset);
}

/* Structures are copied out, since a file need not align them. */
static inline bool span_read(struct span bytes, uint64_t offset, void *out, size_t size) {
  const struct span part = span_part(bytes, offset, size);
  if (part.data == NULL)
    return false;
  memcpy(out, part.data, size);
  return true;
}

static inline bool span_item(struct span array, uint64_t index, void *out, size_t size) {
  return index < array.size / size && span_read(array, index * size, out, size);
}

/* The string at `offset`, or null if it does not end within the bytes. */
static inline const char *span_string(struct span bytes, uint64_t offset) {
  if (bytes.data == NULL || offset >= bytes.size)
    return NULL;
  const bool ends = bytes.data[bytes.size - 1] == '\0' ||
                    memchr(bytes.data + offset, '\0', bytes.size - offset) != NULL;
  return ends ? (const char *)bytes.data + offset : NULL;
}

static inline bool span_equal(struct span left, struct span right) {
  return left.size == right.size &&
         (left.size == 0 || memcmp(left.data, right.data, left.size) == 0);
}

/* Maps a regular file, and keeps no descriptor. Returns null, or why it cannot; errno is then
   ENOENT only if there is no such file. */
const char *span_map_file(const char *path, struct span *file);
void span_unmap_file(struct span *file);

/* 0 if files can be looked for in the directory, or else an errno. */
int directory_error(const char *path);
