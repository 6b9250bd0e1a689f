/* A C plugin that is linked with libuncoil needs no libgcc_s. But a later plugin may throw with one, which
   must have been told of the first one's tables. Loading it while registering could deadlock. */
#include "compat/libgcc/others.h"
#include "unwind/libc/libc.h"

__attribute__((constructor)) static void load_libgcc(void) {
  if (!was_loaded_with_program((uintptr_t)load_libgcc) &&
      other_definition(LIBGCC, "__register_frame", &(uint64_t){0}) == 0)
    open_library(LIBGCC);
}
