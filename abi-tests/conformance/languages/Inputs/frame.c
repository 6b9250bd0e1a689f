// A C frame with a cleanup, which __gcc_personality_v0 runs.
#include "../../harness/harness.h"

static void say_cleanup(const char **language) {
  say("%s cleanup", *language);
}

void c_frame(void (*next)(void));
void c_frame(void (*next)(void)) {
  __attribute__((cleanup(say_cleanup))) const char *language = "C";
  (void)language;
  next();
}
