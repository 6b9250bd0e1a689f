#include "unwind/core/abi/watch.h"

void hook_watch_throw(enum throw_event event, const struct exception *exception,
                      const struct watched_frame *frame) {
  (void)event;
  (void)exception;
  (void)frame;
}
