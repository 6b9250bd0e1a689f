/* libgcc_s calls its own _Unwind_Find_FDE through the PLT, so a custom loader may interpose that
   to describe its code. */
#pragma once

#include "unwind/core/site/lookup.h"

struct dwarf_eh_bases {
  void *tbase, *dbase, *func;
};

typedef const void *fde_finder(void *address, struct dwarf_eh_bases *bases);
__attribute__((visibility("default"))) fde_finder _Unwind_Find_FDE;

/* Ours, whichever the loader has bound that name to. */
HIDDEN fde_finder own_fde_finder;

/* From now on, no other unwinder is asked about code that we have no table for. Once code has been
   registered with it, libgcc_s takes a lock there, which a walk in a signal handler must not. */
void interposer_shun_unwinders(void);

/* From the C library's folder: the _Unwind_Find_FDE of a library that was loaded with the program, is
   no unwinder, and has another definition after it to pass calls on to. Or null. Takes no lock. */
fde_finder *libc_find_interposer(void);
