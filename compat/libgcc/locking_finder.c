#include "compat/libgcc/locking_finder.h"

#include <stdatomic.h>

#include "unwind/core/base/text.h"
#include "unwind/core/modules/dynamic.h"

static START_UP_DATA atomic_bool is_shunning;

void locking_finder_shun(void) {
  STORE_RELAXED(is_shunning, true);
}

bool locking_finder_is_shunned(uint64_t finder) {
  struct module module;
  return LOAD_RELAXED(is_shunning) && module_find(finder, &module) &&
         text_after(dynamic_soname(dynamic_of(&module)), "libgcc_s.") != NULL;
}
