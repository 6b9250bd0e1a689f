#include "unwind/core/abi/watch.h"

void tell_watcher(enum throw_event event, const struct exception *exception,
                  const struct walk *walk, uncoil_status status) {
  const bool is_described = event != THROW_FAILS;
  const struct watched_frame frame = {.ip = walk_pc(walk),
                                      .sp = walk_sp(walk),
                                      .function_start =
                                          is_described ? walk->site.function_start : 0,
                                      .lsda = is_described ? walk->site.lsda : 0,
                                      .depth = walk->depth,
                                      .status = status,
                                      .is_interrupted = walk->registers.interrupted != 0};
  hook_watch_throw(event, exception, &frame);
}

void tell_watcher_of_call(enum throw_event event, const struct exception *exception, uint64_t pc,
                          uint64_t sp, uint64_t depth) {
  hook_watch_throw(event, exception, &(struct watched_frame){.ip = pc, .sp = sp, .depth = depth});
}

PUBLIC void _Unwind_DeleteException(struct _Unwind_Exception *exception) {
  const struct exception *header = (const void *)exception;
  watch_call(THROW_DELETED, header, 0, 0, 0);
  if (header->cleanup != NULL)
    header->cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
}
