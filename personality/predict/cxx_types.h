/* Whether a stock C++ personality's answer depends on nothing but the site and the thrown type. */
#pragma once

#include "personality/lsda/local_lsda.h"
#include "unwind/core/modules/module.h"
#include "unwind/core/site/site.h"

/* The half that does not depend on the thrown type. `lsda` is at a call site with an action, in `first`. */
bool cxx_clauses_are_plain(const struct module *first, const struct local_lsda *lsda);

enum type_constancy {
  TYPE_VARIES,
  TYPE_IS_CONSTANT,
  TYPE_HAS_VIRTUAL_BASE, /* Constant, but for where a base is: the object's vtable says that. */
};

/* `site` is the SITE_CLAUSES site for `address`. `type` claims to be a std::type_info. */
enum type_constancy cxx_answer_constancy(const struct site *site, uint64_t address, uint64_t type);
