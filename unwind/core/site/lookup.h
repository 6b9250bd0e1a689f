/* From an address in this process to what describes it: registered code first, then modules. */
#pragma once

#include "unwind/core/modules/module_tables.h"
#include "unwind/core/registry/registry.h"

/* Unless that is a module, it is registered code. Its rank is 0 if nothing vouches for it. */
struct origin {
  bool is_module;
  struct found_code found;
};

/* UNCOIL_OK, UNCOIL_NO_TABLE or UNCOIL_BAD_TABLE; or UNCOIL_PROVIDER_FAILED if the code has a provider
   in place of an FDE. `open` is as for module_find_fde. */
uncoil_status lookup_code(struct open_module *open, uint64_t address, struct fde *fde,
                          struct origin *origin);

static inline uncoil_status lookup_fde(uint64_t address, struct fde *fde) {
  return lookup_code(&(struct open_module){0}, address, fde, &(struct origin){0});
}

/* Lets a custom loader that has interposed _Unwind_Find_FDE change that result (compat/libgcc/). */
uncoil_status hook_consult_interposer(uint64_t address, uncoil_status ours, struct fde *fde,
                                      struct origin *origin);

/* For a throw that has found no table at `address`. True if there is one now: in a part of a registered
   table that had not been read, or in libgcc_s's own list, which hook_consult_interposer reads from then on. */
bool hook_adopt_other_tables(uint64_t address);
