/* The others in a process that may know of code: a custom loader, libgcc_s and LLVM's libunwind. */
#pragma once

#include "compat/libgcc/registration.h"
#include "unwind/core/site/lookup.h"

/* ---- interposer.c. libgcc_s calls its own _Unwind_Find_FDE through the PLT, so a custom loader may
   interpose that to describe its code. */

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

/* ---- libgcc_behind.c. The libgcc_s that stays loaded behind libuncoil usually calls us in place of
   itself, and then we have the only list of tables. But RTLD_DEEPBIND binds it to itself, and dlsym on
   its handle leads straight to its own list. */

#define LIBGCC "libgcc_s.so.1"

/* Whether it is bound to itself, and so must be told of tables. */
bool libgcc_is_apart(void);

/* registration_add, and libgcc's call of that name too if it must be told. */
bool add_everywhere(const char *name, struct registration *registration);

/* The inverse, which gives the registration's object. With `is_its_own`, a table that we do not have
   is taken from libgcc's list, however that is bound. */
void *remove_everywhere(const char *name, const void *table, bool is_its_own);

/* Its own _Unwind_Find_FDE, if `caller` is in it or its list has had a table which we lacked. Or null.
   Takes no lock. */
fde_finder *libgcc_own_finder(uint64_t caller);

/* dlopen, or null in a program that has no loader. */
void *open_library(const char *name);

/* The first definition of `name` in a file that is not uncoil, and has that soname unless it is null.
   Not dlsym, which would miss a library that was opened for one plugin. If the loader's count of loads
   is `*loads` it gives 0 at once; otherwise it sets that. Takes the loader's lock. */
uint64_t other_definition(const char *soname, const char *name, uint64_t *loads);

/* ---- llvm_registration.c. A process may walk with LLVM's cursor too. We take the calls that would
   have registered code there, so we pass them on. These are for __register_frame and its inverse, which
   should not take the loader's lock each time: if the library is absent at first, they look no more. */

void llvm_add_fde(const void *fde);
void llvm_remove_fde(const void *fde);
