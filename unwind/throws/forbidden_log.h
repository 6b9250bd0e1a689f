/* UNCOIL_LOG's line for a throw that a function's table forbids. The unwinder sees no failure there:
   it is the personality that calls std::terminate. */
#pragma once

#include "unwind/core/abi/watch.h"

void log_if_forbidden(enum throw_event event, const struct exception *exception,
                      const struct watched_frame *frame);
