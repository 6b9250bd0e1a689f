/* Keeps the libraries in the user's LD_PRELOAD from running in a command that starts a program.

   They are meant for the program. Here, a profiler would arm a timer that survives exec and kills
   the program, take the program's output file, or remove itself from the environment. So before any
   constructor runs, the command renames the variable and starts itself again, and then renames it
   back. */
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "unwind/core/base/text.h"

/* Of one length, so that the variable keeps its place. Whatever filters out LD_* covers both. */
static const char preload[] = "LD_PRELOAD=", held[] = "LD_ON_HOLD=";

static bool rename_variable(char **environment, const char *from, const char *to) {
  bool is_found = false;
  for (; *environment != NULL; environment++) {
    if (text_after(*environment, from) != NULL) {
      __builtin_memcpy(*environment, to, sizeof preload - 1);
      is_found = true;
    }
  }
  return is_found;
}

/* It calls nothing that a preloaded library is likely to wrap, since none has been set up. */
static void hold_preloads(int argc, char **argv, char **environment) {
  if (argc < 2 || !(text_equal(argv[1], "run") || text_equal(argv[1], "throws")))
    return;
  if (rename_variable(environment, preload, held))
    syscall(SYS_execve, getauxval(AT_EXECFN), argv, environment);
  rename_variable(environment, held, preload);
}

__attribute__((section(".preinit_array"), used)) static __typeof__(hold_preloads) *const first =
    hold_preloads;
