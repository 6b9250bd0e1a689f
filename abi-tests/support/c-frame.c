// A C frame with a cleanup, for exceptions to pass through. Compile it with -fexceptions.
#include <stdio.h>

void through_c(void (*callee)(void));

static void say(const char **text) {
  puts(*text);
}

void through_c(void (*callee)(void)) {
  __attribute__((cleanup(say), unused)) const char *name = "C cleanup";
  callee();
}
