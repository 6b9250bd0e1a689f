/* From an address in this process to what describes it: registered code first, then modules. */
#pragma once

#include "unwind/core/modules/module_tables.h"
#include "unwind/core/registry/registry.h"

struct lookup {
  struct fde fde;                        /* Unless there is a provider. */
  const struct frame_provider *provider; /* Usually null. */
  bool is_registered;
  union {
    struct found_code registered;
    struct module module;
  };
};

/* UNCOIL_OK, UNCOIL_NO_TABLE or UNCOIL_BAD_TABLE. Does not call malloc. */
uncoil_status lookup_code(uint64_t address, struct lookup *lookup);

/* The same for a walk. In place of `lookup->module` it fills in `open`, or uses what is there. */
uncoil_status lookup_with(struct open_module *open, uint64_t address, struct lookup *lookup);

/* Lets a custom loader that has interposed _Unwind_Find_FDE change that result (compat/libgcc/).
   Nothing vouches for its answer afterwards: it is registered code with a stamp of 0. */
uncoil_status hook_consult_interposer(uint64_t address, uncoil_status ours, struct lookup *lookup);

/* For a throw that has found no table at `address`. True if libgcc_s has one in a list of its own,
   which hook_consult_interposer reads from then on. */
bool hook_adopt_other_tables(uint64_t address);
