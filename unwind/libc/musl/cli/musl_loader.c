/* How the command deals with musl's loader. */
#include <string.h>
#include <unistd.h>

#include "unwind/core/base/text.h"
#include "unwind/libc/cli/loader.h"
#include "unwind/tools/cli/libraries.h"
#include "unwind/tools/cli/platform.h"

const struct list_request list_request = {.option = "--list"};

bool is_own_loader(const char *loader) {
  return text_after(text_base_name(loader), "ld-musl") != NULL;
}

const char *foreign_libc_of(const char *loader) {
  return text_after(text_base_name(loader), "ld-linux") != NULL ? "glibc" : NULL;
}

/* A child that uses glibc inherits LD_PRELOAD, and would not start with a library for musl. So the
   path has ${PLATFORM} in it. For musl that is a directory's name, and leads to uncoil. glibc expands
   it, and finds an empty library. rules.mk makes the links. */
#define LINKS "/preload-for-musl/${PLATFORM}/"

/* The drop-in is apart, so that putting the other's directory on the library path leaves it out. */
const char *preload_path(struct arena *arena, const char *home, const char *file) {
  const char *link = arena_format(arena, "%s" LINKS "%s%s", home,
                                  strcmp(file, LIBGCC_NAME) == 0 ? "drop-in/" : "", file);
  return access(link, R_OK) == 0 ? link : arena_format(arena, "%s/%s", home, file);
}

bool is_preload_path(const char *path) {
  return strstr(path, LINKS) != NULL;
}
