/* The call-site shortcut: works out once what a stock personality would do at an address. */
#pragma once

#include "unwind/core/modules/module.h"
#include "unwind/core/site/site.h"

/* Checks the personality of a SITE_ASK site. If `may_shortcut` and it is a stock one, replaces that
   flag with SITE_CLEANUP or with nothing, or adds SITE_CLAUSES. */
void predict_personality(const struct module *module, uint64_t address, bool may_shortcut,
                         struct site *site);
