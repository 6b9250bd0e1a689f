/* musl opens no unwinder of its own. */
#include "unwind/jit/other_unwinders.h"

const char *const libc_unwinder_name = NULL;
