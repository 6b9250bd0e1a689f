/* Whether a stock C++ personality's answer depends on nothing but the site and the thrown type. */
#pragma once

#include "unwind/core/modules/module.h"
#include "unwind/core/step/site.h"

/* `site` is the SITE_CLAUSES site for `address`, in `module`. `type` is a std::type_info. */
bool cxx_answer_is_constant(const struct module *module, const struct site *site, uint64_t address,
                            uint64_t type);
