/* What a stock personality will say. ../README.md gives the reasoning. */
#pragma once

#include "personality/lsda/local_lsda.h"
#include "unwind/core/site/site.h"

enum personality_kind {
  PERSONALITY_UNKNOWN,
  PERSONALITY_STOCK_C,
  PERSONALITY_STOCK_CXX,
  PERSONALITY_STOCK_RUST,
  PERSONALITY_NOT_CODE, /* Never remembered. */
};

enum personality_kind personality_kind_of(uint64_t function);

/* This copy's __gcc_personality_v0, whatever that name is bound to (personality/c/). */
uint64_t hook_c_personality(void);

/* Checks the personality of a SITE_ASK site. If `may_shortcut` and it is a stock one, replaces that
   flag with SITE_CLEANUP or with nothing, or adds SITE_CLAUSES. */
void predict_personality(const struct module *module, uint64_t address, bool may_shortcut,
                         struct site *site);

/* Whether C++'s answer depends on nothing but the site and the thrown type. */
enum type_constancy {
  TYPE_VARIES,
  TYPE_IS_CONSTANT,
  TYPE_HAS_VIRTUAL_BASE, /* Constant, but for where a base is: the object's vtable says that. */
};

/* `site` is the SITE_CLAUSES site for `address`. `type` claims to be a std::type_info. */
enum type_constancy cxx_answer_constancy(const struct site *site, uint64_t address, uint64_t type);

/* The half of that which needs no type. `lsda` is at a call site with an action, in `first`. */
bool cxx_clauses_are_plain(const struct module *first, const struct local_lsda *lsda);
