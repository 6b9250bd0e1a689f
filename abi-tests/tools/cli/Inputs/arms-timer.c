/* Does at start-up what gperftools' profiler does: arms a timer, and marks its setting as used. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

__attribute__((constructor)) static void start(int count, char **arguments) {
  (void)count;
  struct itimerval inherited;
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = 1000}, &inherited);
  const char *file = getenv("PROFILE");
  printf("profiling %s into %s, with %s timer inherited\n", arguments[0],
         file != NULL ? file : "nothing", inherited.it_value.tv_sec != 0 ? "a" : "no");
  fflush(stdout);
  setenv("PROFILE", "second", 1);
}
