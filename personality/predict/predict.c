#include "personality/predict/predict.h"

enum { LONG_TABLE_BYTES = 4096 };

/* What a throw has to do; or SITE_BROKEN where the personality would crash or abort. */
static uint32_t predict(enum personality_kind kind, const struct module *module, uint64_t address,
                        struct site *site) {
  if (site->lsda == 0)
    return 0;
  struct local_lsda lsda;
  const uncoil_status status =
      local_find_call_site(module, site->lsda, site->function_start, address, &lsda);
  if (lsda.section.begin == NULL) /* It is not the module's, so nothing says how long it lasts. */
    return system_page_is_readable(site->lsda) ? SITE_ASK : SITE_BROKEN;
  if (status == UNCOIL_BAD_LSDA)
    return SITE_BROKEN;
  if (status == UNCOIL_NO_TABLE) /* In C++ and Rust this ends the program. */
    return kind == PERSONALITY_STOCK_C && lsda.is_constant ? 0 : SITE_ASK;
  const uint64_t pad = lsda.call_site.landing_pad;
  if (pad != 0 && !module_has_code_at(module, pad))
    return SITE_BROKEN;
  if (!lsda.is_constant)
    return SITE_ASK;
  if (pad == 0)
    return 0;
  site->landing_pad = pad;
  if (kind == PERSONALITY_STOCK_C || lsda.call_site.action == 0)
    return SITE_CLEANUP;
  if (kind == PERSONALITY_STOCK_RUST)
    return SITE_ASK;
  if (lsda.header.call_sites_size >= LONG_TABLE_BYTES && cxx_clauses_are_plain(module, &lsda))
    return SITE_ASK | SITE_CLAUSES | SITE_LONG_TABLE;
  return SITE_ASK | SITE_CLAUSES;
}

static enum personality_kind kind_at_site(const struct module *module, const struct site *site) {
  if ((site->shape & SITE_PERSONALITY_IS_INDIRECT) != 0 &&
      !module_holds(module, site->personality, sizeof(uint64_t)) &&
      !system_range_is_readable(site->personality, sizeof(uint64_t)))
    return PERSONALITY_NOT_CODE;
  const uint64_t personality = site_personality(site);
  return personality == 0 ? PERSONALITY_UNKNOWN : personality_kind_of(personality);
}

void predict_personality(const struct module *module, uint64_t address, bool may_shortcut,
                         struct site *site) {
  const enum personality_kind kind = kind_at_site(module, site);
  if (kind == PERSONALITY_NOT_CODE) {
    site->shape = (site->shape & ~(uint64_t)SITE_PERSONALITY_IS_INDIRECT) | SITE_BROKEN;
    site->personality = 0;
  } else if (kind != PERSONALITY_UNKNOWN) {
    const uint32_t prediction = predict(kind, module, address, site);
    if (prediction == SITE_BROKEN)
      site->shape |= SITE_BROKEN;
    else if (may_shortcut)
      site->shape = (site->shape & ~(uint64_t)SITE_ASK) | prediction;
  }
}
