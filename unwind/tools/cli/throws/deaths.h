/* The processes that a signal killed, each with its dying thread's stack and exceptions. */
#pragma once

#include "unwind/tools/cli/throws/throw_path.h"

struct live_exception {
  struct throw_path path;
  const struct frame_name *handler; /* Null if none was found. */
  uint64_t asked_frame;
  bool has_landed;  /* Its handler was running. Otherwise it was still being thrown. */
  bool terminates;  /* std::terminate was called for it, or while it was the newest. */
  const char *what; /* Null if it has none, or that could not be had. */
};

struct death {
  const struct recorded_death *recorded;
  struct named_stack stack;
  size_t terminate_caller; /* The frame that called std::terminate, or 0. */
  struct live_exception exceptions[DEATH_EXCEPTIONS]; /* The newest first. */
  size_t exception_count;
};

/* False if the reference is not to a death. An exit is one only if std::terminate led to it. */
bool death_read(struct frame_namer *namer, uint32_t reference, struct death *death);

/* Whether the death tells a throw's end better than its search did. */
static inline bool death_tells_end(const struct live_exception *exception) {
  return exception->path.is_seen_to_stop || exception->path.outcome >= OUTCOME_UNFINISHED;
}
