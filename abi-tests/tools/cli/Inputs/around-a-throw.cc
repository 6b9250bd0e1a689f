// Runs the shell command in ASK before a throw through a destructor, and after it.
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

struct Flusher {
  ~Flusher() {
    fflush(stdout);
  }
};

static int ask() {
  char command[4096];
  snprintf(command, sizeof command, "unset UNCOIL_STATS LD_PRELOAD; %s", getenv("ASK"));
  return system(command);
}

int main() {
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  ask();
  try {
    Flusher flusher;
    throw 1;
  } catch (int) {
    return ask();
  }
}
