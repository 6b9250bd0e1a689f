#include "personality/predict/shortcut.h"

#include "personality/lsda/local_lsda.h"
#include "personality/predict/cxx_types.h"
#include "personality/predict/stock.h"
#include "unwind/core/base/system.h"

enum { LONG_TABLE_BYTES = 4096 };

/* What a throw has to do; or SITE_BAD_LSDA where the personality would crash or abort. */
static uint32_t predict(enum personality_kind kind, const struct module *module, uint64_t address,
                        struct site *site) {
  if (site->lsda == 0)
    return 0;
  struct local_lsda lsda;
  const uncoil_status status =
      local_find_call_site(module, site->lsda, site->function_start, address, &lsda);
  if (status == UNCOIL_BAD_LSDA)
    return SITE_BAD_LSDA;
  if (status == UNCOIL_NO_TABLE) /* In C++ this is noexcept, and ends in std::terminate. */
    return kind == PERSONALITY_STOCK_CXX ? SITE_ASK : 0;
  const uint64_t pad = lsda.call_site.landing_pad;
  if (pad == 0)
    return 0;
  if (module != NULL ? !module_has_code_at(module, pad) : !system_page_is_readable(pad))
    return SITE_BAD_LSDA;
  site->landing_pad = pad;
  if (kind != PERSONALITY_STOCK_CXX || lsda.call_site.action == 0)
    return SITE_CLEANUP;
  if (lsda.header.call_sites_size >= LONG_TABLE_BYTES && module != NULL &&
      cxx_clauses_are_plain(module, &lsda))
    return SITE_ASK | SITE_CLAUSES | SITE_LONG_TABLE;
  return SITE_ASK | SITE_CLAUSES;
}

static bool is_readable(const struct module *module, uint64_t slot) {
  return (module != NULL && module_holds(module, slot, sizeof(uint64_t))) ||
         system_range_is_readable(slot, sizeof(uint64_t));
}

void predict_personality(const struct module *module, uint64_t address, bool may_shortcut,
                         struct site *site) {
  if ((site->shape & SITE_PERSONALITY_IS_SLOT) != 0 && !is_readable(module, site->personality)) {
    site->shape = (site->shape & ~(uint64_t)SITE_PERSONALITY_IS_SLOT) | SITE_BAD_PERSONALITY;
    return;
  }
  const uint64_t personality = site_personality(site);
  const enum personality_kind kind =
      personality == 0 ? PERSONALITY_UNKNOWN : personality_kind_of(personality);
  if (kind == PERSONALITY_NOT_CODE)
    site->shape |= SITE_BAD_PERSONALITY;
  if (kind != PERSONALITY_STOCK_C && kind != PERSONALITY_STOCK_CXX)
    return;
  const uint32_t prediction = predict(kind, module, address, site);
  if (prediction == SITE_BAD_LSDA)
    site->shape |= SITE_BAD_LSDA;
  else if (may_shortcut && module != NULL)
    site->shape = (site->shape & ~(uint64_t)SITE_ASK) | prediction;
}
