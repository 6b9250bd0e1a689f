#include "unwind/tools/elf/proc_files.h"

#include <fcntl.h>
#include <unistd.h>

#include "unwind/tools/elf/keep_errno.h"

static void close_keeping_errno(int descriptor) {
  KEEP_ERRNO;
  close(descriptor);
}

struct span proc_read(struct arena *arena, const char *directory, const char *name) {
  const char *path = arena_format(arena, "%s/%s", directory, name);
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return (struct span){0};
  uint8_t *data = NULL;
  size_t size = 0, capacity = 0;
  for (ssize_t count = 1; count != 0; size += count > 0 ? (size_t)count : 0) {
    if (size == capacity) {
      capacity = capacity == 0 ? 2048 : 4 * capacity;
      uint8_t *larger = arena_allocate(arena, capacity + 1, 1);
      data = larger != NULL && data != NULL ? memcpy(larger, data, size) : larger;
    }
    errno = ENOMEM;
    count = data != NULL ? read(descriptor, data + size, capacity - size) : -1;
    if (count < 0 && errno != EINTR) {
      close_keeping_errno(descriptor);
      return (struct span){0};
    }
  }
  close(descriptor);
  return (struct span){data, size};
}

uint64_t proc_take_number(const char **text, unsigned base) {
  static const char digits[] = "0123456789abcdef";
  uint64_t number = 0;
  for (const char *digit; (digit = memchr(digits, **text, base)) != NULL; ++*text)
    number = number * base + (uint64_t)(digit - digits);
  *text += **text != '\0';
  return number;
}

void proc_skip_field(const char **text) {
  *text += strcspn(*text, " ");
  *text += strspn(*text, " ");
}

/* The kernel escapes newlines in a path, and nothing else. */
static void unescape_path(char *path) {
  for (const char *at = path; *at != '\0'; path++) {
    const bool is_newline = strncmp(at, "\\012", 4) == 0;
    *path = (char)(is_newline ? '\n' : *at);
    at += is_newline ? 4 : 1;
  }
  *path = '\0';
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH, where the path runs to the end of the line. */
bool proc_take_maps_line(struct span *maps, struct maps_line *line) {
  char *text = pointer_at(address_of(maps->data));
  char *end = text != NULL ? memchr(text, '\n', maps->size) : NULL;
  if (end == NULL)
    return false;
  *end = '\0';
  *maps = span_up_to(*maps, (uint64_t)(end + 1 - text), UINT64_MAX);
  const char *at = text;
  line->start = proc_take_number(&at, 16);
  line->end = proc_take_number(&at, 16);
  line->is_executable = memchr(at, 'x', strcspn(at, " ")) != NULL;
  proc_skip_field(&at);
  line->offset = proc_take_number(&at, 16);
  proc_skip_field(&at);
  line->inode = proc_take_number(&at, 10);
  line->path = at + strspn(at, " ");
  unescape_path(text + (line->path - text));
  return true;
}
