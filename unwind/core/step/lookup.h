/* From an address in this process to what describes it: registered code first, then modules. */
#pragma once

#include "unwind/core/modules/module_tables.h"
#include "unwind/core/registry/registry.h"

struct lookup {
  struct fde fde;                        /* Unless there is a provider. */
  const struct frame_provider *provider; /* Usually null. */
  const struct module_tables *tables;    /* Null for registered code. */
  struct found_code registered;          /* If `tables` is null. */
  struct module_tables scratch;
};

/* UNCOIL_OK, UNCOIL_NO_TABLE or UNCOIL_BAD_TABLE. Takes no lock and does not call malloc. */
uncoil_status lookup_code(uint64_t address, struct lookup *lookup);

/* The same, where `stamp` is the build-id stamp of the module at `address`, or 0. */
uncoil_status lookup_code_with_stamp(uint64_t address, uint64_t stamp, struct lookup *lookup);
