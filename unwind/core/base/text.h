/* String comparison that calls nothing: sanitizers interpose libc's, and unwind from inside it. */
#pragma once

#include "unwind/core/base/compiler.h"

/* What follows `prefix` in `text`, or null if it does not begin so. */
static inline const char *text_after(const char *text, const char *prefix) {
  while (*prefix != '\0')
    if (*text++ != *prefix++)
      return NULL;
  return text;
}

static inline bool text_equal(const char *left, const char *right) {
  const char *rest = text_after(left, right);
  return rest != NULL && *rest == '\0';
}

static inline const char *text_base_name(const char *path) {
  const char *name = path;
  for (; *path != '\0'; path++)
    if (*path == '/')
      name = path + 1;
  return name;
}

/* Whether `file` is `name`, or `name` and a version: libfoo.so names libfoo.so.1 too. */
static inline bool text_names_file(const char *name, const char *file) {
  const char *rest = text_after(file, name);
  return rest != NULL && (rest[0] == '\0' || (rest[0] == '.' && rest[1] >= '0' && rest[1] <= '9'));
}
