#include "unwind/tools/cli/stack/signal_name.h"

const char *signal_name(int number, struct arena *arena) {
  /* From 1. Only glibc gives these names, and only from 2.32. */
  static const char names[][7] = {
      "HUP",  "INT",  "QUIT", "ILL",    "TRAP",   "ABRT",  "BUS",  "FPE",  "KILL", "USR1", "SEGV",
      "USR2", "PIPE", "ALRM", "TERM",   "STKFLT", "CHLD",  "CONT", "STOP", "TSTP", "TTIN", "TTOU",
      "URG",  "XCPU", "XFSZ", "VTALRM", "PROF",   "WINCH", "POLL", "PWR",  "SYS"};
  return number > 0 && (size_t)number <= COUNT_OF(names)
             ? arena_format(arena, "SIG%s", names[number - 1])
             : arena_format(arena, "signal %d", number);
}
