/* uncoil run: becomes the program, with the drop-in preloaded. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "unwind/cli/commands.h"
#include "unwind/inspect/arena.h"

/* As env(1) and the shells have them. */
enum { RUN_FAILED = 125, CANNOT_EXECUTE = 126, NOT_FOUND = 127 };

int run_command(int argc, char **argv) {
  const int first = argc > 1 && strcmp(argv[1], "--") == 0 ? 2 : 1;
  char self[PATH_MAX];
  if (argc == first) {
    refuse_usage("give a program to run", "");
    return RUN_FAILED;
  }
  if (realpath("/proc/self/exe", self) == NULL) {
    complain("cannot find the drop-in: /proc/self/exe: %s", strerror(errno));
    return RUN_FAILED;
  }
  *strrchr(self, '/') = '\0';
  struct arena arena = {0};
  const char *before = getenv("LD_PRELOAD");
  setenv("LD_PRELOAD",
         arena_format(&arena, "%s%s%s/libgcc_s.so.1", before != NULL ? before : "",
                      before != NULL ? ":" : "", self),
         1);
  execvp(argv[first], argv + first);
  const int error = errno;
  complain("%s: %s", argv[first], strerror(error));
  return error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE;
}
