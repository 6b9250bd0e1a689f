/* How a throw is going to end, as soon as the phases have come far enough to tell. */
#pragma once

#include "unwind/core/abi/watch.h"
#include "unwind/throws/recording.h"

struct throw_verdict {
  enum throw_outcome outcome;
  uint64_t ip;           /* The frame that decides it, or 0. */
  uint64_t catch_clause; /* A return address within the handler's `catch`, or 0. */
};

/* At THROW_ASKS: whether the personality will call std::terminate without answering. */
bool asking_terminates(const struct exception *exception, const struct watched_frame *frame);

/* At THROW_FAILS and THROW_FINDS_HANDLER. They walk the stack and read code, in microseconds. */
struct throw_verdict verdict_at_failure(const struct exception *exception,
                                        const struct watched_frame *frame);
struct throw_verdict verdict_at_handler(const struct exception *exception,
                                        const struct watched_frame *frame);
