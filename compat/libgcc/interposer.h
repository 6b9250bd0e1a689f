/* libgcc_s calls its own _Unwind_Find_FDE through the PLT, so a custom loader may interpose that
   to describe its code. */
#pragma once

#include "unwind/core/site/lookup.h"

struct dwarf_eh_bases {
  void *tbase, *dbase, *func;
};

const void *_Unwind_Find_FDE(void *address, struct dwarf_eh_bases *bases);
