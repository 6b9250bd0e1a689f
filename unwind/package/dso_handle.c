/* The shared libraries are linked without start files, because Debian's crti.o lacks the CET note
   and would strip it from ours. This is all that they need of them, for fork handlers. */
#include "unwind/core/base/compiler.h"

HIDDEN START_UP_DATA __attribute__((used)) void *__dso_handle;
