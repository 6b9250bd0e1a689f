#include "compat/unw/layer.h"
#include "unwind/include/uncoil.h"

/* The loader may have bound the table to an uncoil other than the one that came with this library. */
__attribute__((constructor)) static void attach(void) {
  uncoil_private_trace.attach(UNCOIL_VERSION);
}
