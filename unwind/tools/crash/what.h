/* An exception's what() is the program's own code, on a heap that may be corrupt and under locks that
   may be held. So it runs in a copy of the process, which may crash or hang and has no files. */
#pragma once

#include "unwind/throws/recording.h"

/* `exception` is C++'s, and lies in shared memory. */
void fetch_what(struct dying_exception *exception, struct recording *_Atomic *recording);
