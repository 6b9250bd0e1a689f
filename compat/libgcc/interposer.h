/* libgcc_s calls its own _Unwind_Find_FDE through the PLT, so a custom loader may interpose that
   to describe its code. */
#pragma once

#include "unwind/core/step/lookup.h"

struct dwarf_eh_bases {
  void *tbase, *dbase, *func;
};

const void *_Unwind_Find_FDE(void *address, struct dwarf_eh_bases *bases);

/* As lookup_code, by whichever definition the loader has bound. Nothing vouches for the result
   afterwards: it is registered code with a stamp of 0. */
uncoil_status lookup_by_interposer(uint64_t address, struct lookup *lookup);
