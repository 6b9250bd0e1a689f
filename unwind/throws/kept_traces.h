/* The stacks that uncoil_throw_trace gives. */
#pragma once

#include "unwind/core/abi/watch.h"

/* Both do nothing until uncoil_keep_throw_traces has been called. */
void kept_traces_begin(const struct exception *exception, const struct watched_frame *thrower);
void kept_traces_land(const struct exception *exception);

bool kept_traces_are_on(void);
