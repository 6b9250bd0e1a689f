#include "compat/libgcc/interposer.h"
#include "unwind/core/modules/dynamic.h"
#include "unwind/libc/start_up_list.h"

fde_finder *libc_find_interposer(void) {
  uint64_t interposer = 0;
  for (struct start_up_list at = start_up_first(); at.link != NULL; at = start_up_next(at)) {
    const struct dynamic dynamic = {at.link->l_ld, at.link->l_addr};
    const uint64_t finder = dynamic_definition(dynamic, "_Unwind_Find_FDE");
    if (finder != 0 && interposer != 0)
      return (fde_finder *)pointer_at(interposer);
    if (finder != 0 && dynamic_definition(dynamic, "_Unwind_RaiseException") == 0)
      interposer = finder;
  }
  return NULL;
}
