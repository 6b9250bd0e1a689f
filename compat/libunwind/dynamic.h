/* Generated code that was given to _U_dyn_register. */
#pragma once

#include "compat/libunwind/cursor.h"

/* The newest record that covers `address`, or null. It takes no lock, so the record must not be
   freed meanwhile: nor must any that is newer. */
const unw_dyn_info_t *dynamic_info_at(uint64_t address);
