/* The libgcc_s that stays loaded behind libuncoil. Its calls to itself usually reach us, and then we
   have the only list of tables. But RTLD_DEEPBIND binds it to itself, and dlsym on its handle leads
   straight to its own list. */
#pragma once

#include "compat/libgcc/interposer.h"

/* Any of libgcc's calls for registering or deregistering. Each ignores the arguments that it lacks. */
typedef void *libgcc_call(const void *table, void *object, void *text, void *data);

/* Its function of that name, if it is bound to itself and so must be told of tables. Or null. */
libgcc_call *libgcc_apart_call(const char *name);

/* Make the call of that name there too, if it must be told. */
void libgcc_tell_of_adding(const char *name, const void *table, void *object, void *text,
                           void *data);
void *libgcc_tell_of_removal(const char *name, const void *table);

/* Takes a table that we do not have from its list, and returns the object. */
void *libgcc_remove_own(const void *table);

/* Looks in its list, if `caller` is in it or the list has been adopted. */
const void *libgcc_find_own(const void *caller, void *address, struct dwarf_eh_bases *bases);

/* Its own _Unwind_Find_FDE, once that has had a table which we lacked. Or null. Takes no lock. */
fde_finder *libgcc_adopted_finder(void);
