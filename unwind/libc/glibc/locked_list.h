/* Modules before glibc 2.35: through dl_iterate_phdr, under the loader's lock. */
#pragma once

#include "unwind/core/modules/module.h"

bool locked_list_find(uint64_t address, struct module *module);

/* All modules share one number here, which changes whenever any is loaded or unloaded. */
uint64_t locked_list_load_number(void);
