/* The modules that can never be unloaded: those that the loader mapped before the program ran.
   They are the shortest prefix of its list that is closed under DT_NEEDED. What our constructor
   sees would not do, since an earlier one may have called dlopen. */
#pragma once

#include "unwind/core/modules/dynamic.h"

bool module_is_permanent(const struct module *module);

/* The address of the first definition of `name` among them, as the loader would bind it, or 0. */
uint64_t permanent_definition(const char *name);
