/* The call-site shortcut: works out once what a stock personality would answer at an address. */
#include "personality/lsda/local_lsda.h"
#include "personality/predict/excerpt_store.h"
#include "personality/predict/stock.h"
#include "unwind/core/base/system.h"
#include "unwind/core/cache/row.h"

/* The number of an excerpt that spares the personality its search, or 0. */
static NOINLINE uint32_t make_excerpt(const struct module_tables *tables,
                                      const struct local_lsda *lsda) {
  /* The loader fills in an absolute pointer, and a build id does not vouch for that. */
  const bool types_stay =
      tables->is_permanent || (lsda->header.type_encoding & DW_EH_PE_BASE_MASK) == DW_EH_PE_pcrel;
  struct excerpt excerpt;
  const size_t size =
      types_stay ? excerpt_write(&lsda->section, &lsda->header, &lsda->site, &excerpt) : 0;
  return size == 0 ? 0 : excerpt_keep(&excerpt, size);
}

/* ROW_ASK, ROW_CLEANUP or 0; or ROW_BAD_LSDA where the personality would crash or abort. */
static uint32_t predict(enum personality_kind kind, const struct module *module, uint64_t address,
                        struct row *row, struct local_lsda *lsda) {
  const struct call_site *site = &lsda->site;
  lsda->site.entries_before = 0;
  if (row->lsda == 0)
    return 0;
  const uncoil_status status =
      local_find_call_site(module, row->lsda, row->function_start, address, lsda);
  if (status == UNCOIL_BAD_LSDA)
    return ROW_BAD_LSDA;
  if (status == UNCOIL_NO_TABLE) /* In C++ this is noexcept, and ends in std::terminate. */
    return kind == PERSONALITY_STOCK_CXX ? ROW_ASK : 0;
  if (site->landing_pad == 0)
    return 0;
  if (module != NULL ? !module_has_code_at(module, site->landing_pad)
                     : !system_page_is_readable(site->landing_pad))
    return ROW_BAD_LSDA;
  row->landing_pad = site->landing_pad;
  return kind == PERSONALITY_STOCK_CXX && site->action != 0 ? ROW_ASK : ROW_CLEANUP;
}

static bool is_readable(const struct module *module, uint64_t slot) {
  return (module != NULL && module_holds(module, slot, sizeof(uint64_t))) ||
         system_range_is_readable(slot, sizeof(uint64_t));
}

void hook_classify_call_site(const struct lookup *lookup, uint64_t address, bool may_shortcut,
                             struct row *row) {
  const struct module *module = lookup->tables == NULL ? NULL : &lookup->tables->module;
  if ((row->shape & ROW_PERSONALITY_IS_SLOT) != 0 && !is_readable(module, row->personality)) {
    row->shape = (row->shape & ~(uint64_t)ROW_PERSONALITY_IS_SLOT) | ROW_BAD_PERSONALITY;
    return;
  }
  const uint64_t personality = row_personality(row);
  const enum personality_kind kind =
      personality == 0 ? PERSONALITY_UNKNOWN : personality_kind_of(personality);
  if (kind == PERSONALITY_NOT_CODE)
    row->shape |= ROW_BAD_PERSONALITY;
  if (kind != PERSONALITY_STOCK_C && kind != PERSONALITY_STOCK_CXX)
    return;
  struct local_lsda lsda;
  const uint32_t prediction = predict(kind, module, address, row, &lsda);
  if (prediction == ROW_BAD_LSDA)
    row->shape |= ROW_BAD_LSDA;
  if (prediction == ROW_BAD_LSDA || !may_shortcut || module == NULL)
    return;
  row->shape = (row->shape & ~(uint64_t)ROW_ASK) | prediction;
  if (prediction == ROW_ASK && lsda.site.entries_before != 0)
    row->excerpt = make_excerpt(lookup->tables, &lsda);
}
