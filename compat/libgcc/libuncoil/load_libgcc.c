/* A C plugin that is linked with libuncoil needs no libgcc_s. But a later plugin may throw with one, which
   must have been told of the first one's tables. Loading it while registering could deadlock. */
#include "compat/libgcc/others.h"
#include "unwind/libc/start_up_list.h"

__attribute__((constructor)) static void load_libgcc(void) {
  /* Not was_loaded_with_program, which may call a finder of the program's before that is ready. */
  if (start_up_definition("uncoil_is_active") == 0 &&
      other_definition(LIBGCC, "__register_frame", &(uint64_t){0}) == 0)
    open_library(LIBGCC);
}
