/* glibc opens it by this name, whichever unwinder the program is linked with. */
#include "unwind/jit/other_unwinders.h"

const char *const libc_unwinder_name = "libgcc_s.so.1";
