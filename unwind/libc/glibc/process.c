/* A process's start and end. Both dlclose and exit run destructors, but exit runs its handlers first. */
#include "unwind/core/modules/module.h"
#include "unwind/libc/libc.h"
#include <unistd.h>

int __cxa_atexit(void (*handler)(void *), void *argument, void *owner);
void __cxa_finalize(void *owner);

/* By the name that a program may not define for itself. */
START_UP_CODE char **environment(void) {
  return __environ;
}

static START_UP_DATA struct {
  void (*release)(void);
  bool is_exiting;
} unloading;

static void note_exit(void *unused) {
  (void)unused;
  unloading.is_exiting = true;
}

void libc_call_at_unloading(void (*release)(void)) {
  struct module self;
  if (module_find(address_of(&unloading), &self) && !module_is_permanent(&self) &&
      __cxa_atexit(note_exit, NULL, &unloading) == 0)
    unloading.release = release;
}

/* After the file's other destructors, which may deregister. */
__attribute__((destructor(101))) START_UP_CODE static void unload(void) {
  if (unloading.release == NULL || unloading.is_exiting)
    return;
  __cxa_finalize(&unloading); /* The handler's code is about to go. */
  unloading.release();
}
