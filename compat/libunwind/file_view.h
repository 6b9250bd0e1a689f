/* ELF files, mapped for a moment by bare system calls: signal-safe, and errno is left alone. */
#pragma once

#include "unwind/core/base/compiler.h"
#include "unwind/trace/services.h"

/* Empty if `bytes` is null. Otherwise it begins with the header of a 64-bit ELF file. */
struct file_view {
  const uint8_t *bytes;
  uint64_t size;
};

/* Not PATH_MAX, which a small signal stack could not hold. */
enum { VIEW_PATH_BYTES = 1024 };

struct file_view view_open(const char *path);
void view_close(struct file_view view);

/* Null unless all of it is in the file, at that alignment. */
const void *view_range(struct file_view view, uint64_t offset, uint64_t size, uint64_t alignment);

/* The file that is loaded at `address`, and not another that has taken its name since. Puts its
   path in `path`, which has VIEW_PATH_BYTES. */
struct file_view view_of_loaded(const struct loaded_file *file, uint64_t address, char *path);

/* Whether the notes that `file` has in memory, its build id among them, are those in the view. */
bool view_has_notes_of(struct file_view view, const struct loaded_file *file);
