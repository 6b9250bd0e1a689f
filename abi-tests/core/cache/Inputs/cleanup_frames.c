/* Frames that the shortcut would deal with by itself. This is C, and C++ too. */
#include "cleanup_frames.h"

int cleanups_run;

static void count_cleanup(const int *amount) {
  cleanups_run += *amount;
}

__attribute__((noinline)) static void with_cleanup(void (*leaf)(void)) {
  const int one __attribute__((cleanup(count_cleanup), unused)) = 1;
  leaf();
}

/* It has a personality, but nothing to do at the first call. */
__attribute__((noinline)) static void with_cleanup_elsewhere(void (*leaf)(void)) {
  with_cleanup(leaf);
  const int hundred __attribute__((cleanup(count_cleanup), unused)) = 100;
  leaf();
}

void call_through_cleanups(void (*leaf)(void)) {
  const int one __attribute__((cleanup(count_cleanup), unused)) = 1;
  with_cleanup_elsewhere(leaf);
}
