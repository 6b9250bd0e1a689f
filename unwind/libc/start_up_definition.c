#include "unwind/core/modules/dynamic.h"
#include "unwind/libc/start_up_list.h"

uint64_t start_up_definition(const char *name) {
  uint64_t address = 0;
  for (struct start_up_list at = start_up_first(); at.link != NULL && address == 0;
       at = start_up_next(at))
    address = dynamic_definition((struct dynamic){at.link->l_ld, at.link->l_addr}, name);
  return address;
}
