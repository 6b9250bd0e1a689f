/* Every descendant of a program inherits LD_PRELOAD, so the path in it must harm none of them.
   rules.mk makes the links that it leads through.

   - It has ${PLATFORM} in it. A 64-bit glibc expands that to a directory with uncoil, and a 32-bit
     one to a directory with an empty library, so it has no wrong file to complain of. musl does not
     expand it, finds nothing, and says nothing.
   - It has "libclang_rt.asan" in it. AddressSanitizer's shared runtime, GCC's too, stops a program
     unless the first library has such a name, for fear that one ahead of it defines malloc. uncoil
     does not. An option could turn the check off, but a script that sets ASAN_OPTIONS would lose it.
     The static runtime refuses a mapped file of that name, so these must stay symbolic links. */
#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/libraries.h"
#include "unwind/tools/cli/platform.h"

#define LINKS "/preload-before-libclang_rt.asan/"

/* The drop-in is apart, so that putting the other's directory on the library path leaves it out. */
static const char *link_path(struct arena *arena, const char *home, const char *platform,
                             const char *file) {
  return arena_format(arena, "%s" LINKS "%s/%s%s", home, platform,
                      strcmp(file, LIBGCC_NAME) == 0 ? "drop-in/" : "", file);
}

const char *preload_path(struct arena *arena, const char *home, const char *file) {
  const char *link = link_path(arena, home, machine_name, file);
  if (access(link, R_OK) != 0) {
    complain("note: %s: %s. Without that link, children that use musl or AddressSanitizer will not "
             "start.",
             link, strerror(errno));
    return arena_format(arena, "%s/%s", home, file);
  }
  /* Some sandboxes and emulators give the loader no platform to expand, or a wrong one. */
  const char *platform = pointer_at(getauxval(AT_PLATFORM));
  const bool is_named = platform != NULL && strcmp(platform, machine_name) == 0;
  return is_named ? link_path(arena, home, "${PLATFORM}", file) : link;
}

bool is_preload_path(const char *path) {
  return strstr(path, LINKS) != NULL;
}
