/* Any stop makes a few system calls fail with EINTR (see signal(7)). Having done nothing, they can be
   restarted as the others are; but not with a timeout, which would begin again at every stop. */
#pragma once

#include "unwind/arch/tools.h"

/* Whether the stopped thread `id` is in one of those calls, and has given it no timeout. */
bool is_endless_wait(int id, const struct failed_call *call);
