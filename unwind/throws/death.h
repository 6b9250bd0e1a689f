/* What the recorder lends to libuncoil-crash.so, which only `uncoil throws` preloads, so that it can
   record a dying thread. */
#pragma once

#include "unwind/throws/recording.h"

enum { DEATH_FRAMES = 1 << 20 }; /* More than an overflowed stack of 8 MiB has. */

struct death_services {
  struct recording *_Atomic *recording; /* Storing null there stops it. */
  bool (*has_exception)(void);
  /* Adds this thread's exceptions and frames, and returns the number of frames. `context` is a
     signal's, or if the death has no signal, the return address at which the stack begins. */
  uint32_t (*describe)(struct recorded_death *death, const void *context);
  uint32_t (*add)(struct recording *recording, struct item_key key, bool *is_new);
};

/* In libuncoil-crash.so, which changes nothing until this is called. The last call holds. */
__attribute__((visibility("default"))) void
uncoil_private_watch_deaths(const struct death_services *services);

/* Does nothing unless `uncoil throws` has started the program. */
void death_watch_start(void);
